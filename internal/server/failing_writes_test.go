package server_test

import (
	"fmt"
	"net/http"
	"testing"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	adminapi "github.com/nexus/nexus/api/admin"
)

// failWrites has PostgreSQL answer with a SQLSTATE for the rows of a table that meet a condition.
func (r *rig) failWrites(table, condition, state string) (mend func()) {
	r.exec(fmt.Sprintf(`CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE SQLSTATE '%s'; END $$;
		CREATE TRIGGER fail AFTER INSERT OR UPDATE ON %s FOR EACH ROW WHEN (%s) EXECUTE FUNCTION fail()`, state, table, condition))
	return func() { r.exec(`DROP FUNCTION fail CASCADE`) }
}

func (r *rig) ready() bool {
	response, _ := r.http("/readyz", "") //nolint:bodyclose // http has closed it
	return response.StatusCode == http.StatusOK
}

func TestFailingWritesAreAnOutageToEverySignalUntilTheyWorkAgain(t *testing.T) {
	t.Parallel()
	for cause, state := range map[string]string{"disk full": "53100", "out of memory": "53200", "no rights": "42501"} {
		t.Run(cause, func(t *testing.T) {
			r := newRig(t)
			alice, bob := r.player(nil), r.character(nil)
			mend := r.failWrites("realm.keys", "true", state)
			saved := meanwhile(r, r.Save, alice.stamp(having(7)))

			r.until(func() bool { return !r.ready() })
			assert.Zero(t, r.metric("database_up"))
			assert.Contains(t, r.health(""), "NOT_SERVING")
			assert.Equal(t, connect.CodeUnavailable, connect.CodeOf(r.tryClaim(bob)))
			status := must(adminapi.NewAdminServiceClient(r.conn).GetStatus(t.Context(), &adminapi.PageRequest{}))(t)
			assert.Contains(t, status.DatabaseError, state)

			mend()
			must(saved())(t)
			r.until(r.ready)
			assert.EqualValues(t, 7, r.gold(alice.key))
			require.NoError(t, r.tryClaim(bob))
		})
	}
}

func TestKeysWhoseOwnWritesFailAreNoOutageAndHoldUpNoOthers(t *testing.T) {
	r := newRig(t)
	alice, bob, carol := r.player(nil), r.player(nil), r.player(nil)
	const ioError = "58030"
	mend := r.failWrites("realm.keys", fmt.Sprintf("NEW.id IN (%d, %d)", alice.key, bob.key), ioError)
	ledgerIDs := func() int64 {
		return r.number(`SELECT coalesce(pg_sequence_last_value(pg_get_serial_sequence('realm.ledger', 'id')), 0)`)
	}
	before := ledgerIDs()
	first, second := meanwhile(r, r.Save, alice.stamp(having(1))), meanwhile(r, r.Save, bob.stamp(having(2)))
	r.queued(2)
	require.NoError(t, carol.save(having(3)))

	r.until(func() bool { // each trial write takes an id, so the first has been judged by then
		assert.True(t, r.ready())
		return ledgerIDs() >= before+2
	})
	assert.EqualValues(t, 2, r.metric("backlog_retrying_sets"))
	mend()
	must(first())(t)
	must(second())(t)
	assert.EqualValues(t, 3, r.number(`SELECT count(*) FROM realm.keys WHERE NOT bystander(id)`), "a trial leaves nothing behind")
}
