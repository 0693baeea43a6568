package clock_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/history"
	"github.com/nexus/nexus/repo/internal/clock"
	"github.com/nexus/nexus/repo/internal/receipts"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const day, lease = 24 * time.Hour, 15 * time.Second

// A realm's clock cannot be moved, so its tests move what is stored the other way.
type realm struct {
	t  *testing.T
	db *repo.DB
}

func newRealm(t *testing.T) realm {
	t.Parallel()
	r := realm{t, repotest.New(t)}
	r.startNode()
	return r
}

func (r realm) startNode() { require.NoError(r.t, clock.NewKeeper(r.db, lease).Note(r.t.Context())) }

func (r realm) exec(statement string, args ...any) {
	require.NoError(r.t, r.db.Gorm(r.t.Context()).Exec(statement, args...).Error)
}

func (r realm) number(query string, args ...any) (n float64) {
	require.NoError(r.t, r.db.Gorm(r.t.Context()).Raw(query, args...).Row().Scan(&n))
	return n
}

func (r realm) jump(days int) {
	r.exec(`UPDATE realm.clock SET origin = origin - ? * interval '24 hours'`, days)
	r.startNode()
}

// serve makes the clock's last reading have lasted for so long.
func (r realm) serve(days int) {
	r.exec(`UPDATE realm.clock SET served = served - ? * interval '24 hours', origin = origin + ? * interval '24 hours'`, days, days)
	r.exec(`INSERT INTO realm.clock SELECT '0', now()`)
}

// record adds ledger entries that are dated so many days ago.
func (r realm) record(days ...int) {
	for _, age := range days {
		r.exec(`INSERT INTO realm.ledger (at, operation, source_id, target_id, amount, kind, asset, reason)
			VALUES (now() - ? * interval '24 hours', uuidv7(), 0, 1, 1, 'currency', 'gold', '')`, age)
	}
}

func (r realm) pruneLedger() int {
	pruned, err := history.PruneLedger(r.t.Context(), r.db, 90*day, 3)
	require.NoError(r.t, err)
	return pruned
}

func (r realm) pruneReceipts() int {
	pruned, err := receipts.Prune(r.t.Context(), r.db, day, 10)
	require.NoError(r.t, err)
	return pruned
}

func (r realm) daysSince(horizon string) float64 {
	return r.number(`SELECT (extract(epoch FROM now()) - value / 1000.0) / 86400 FROM realm.counters WHERE name = ?`, horizon)
}

func TestAClockThatIsAheadAgesNothingEvenForANodeThatStartsUnderIt(t *testing.T) {
	r := newRealm(t)
	r.record(365+91, 365+89, 365)
	r.exec(`INSERT INTO realm.receipts VALUES (uuidv7('-367 days'), 0), (uuidv7('-365 days'), 0)`)
	r.jump(365)
	assert.Equal(t, 1, r.pruneLedger(), "the one that was old before the jump")
	assert.Equal(t, 1, r.pruneReceipts())
	assert.InDelta(t, 367, r.daysSince("receipt_horizon"), 0.1)
}

func TestAJumpIsBelievedOnceItHasLastedAsLongAsTheRetention(t *testing.T) {
	r := newRealm(t)
	r.record(365)
	r.exec(`INSERT INTO realm.receipts VALUES (uuidv7('-365 days'), 0)`)
	r.jump(365)
	r.serve(2)
	assert.Equal(t, 1, r.pruneReceipts())
	assert.Zero(t, r.pruneLedger())
}

func TestAClockThatIsPutRightIsBelievedAtOnce(t *testing.T) {
	r := newRealm(t)
	r.jump(365)
	r.exec(`INSERT INTO realm.hosts VALUES (1, 'died', '', 0, now(), now() + '1 year'), (2, 'lapsed', '', 0, now(), now() - interval '1 hour')`)
	r.jump(-365)
	assert.Zero(t, r.number(`SELECT extract(epoch FROM now() - realm.trusted_now('90 days'))`))
	assert.Equal(t, []float64{1, 1}, []float64{
		r.number(`SELECT count(*) FROM realm.hosts WHERE lapses_at BETWEEN now() AND now() + '15 s'`),
		r.number(`SELECT count(*) FROM realm.hosts WHERE lapses_at < now() - interval '59 minutes'`),
	})
}

func TestTheReceiptHorizonGoesNoFurtherThanWhatWasPruned(t *testing.T) {
	r := newRealm(t)
	r.exec(`INSERT INTO realm.receipts VALUES (uuidv7('-3 days'), 0), (uuidv7(), 0)`)
	assert.Equal(t, 1, r.pruneReceipts())
	assert.InDelta(t, 3, r.daysSince("receipt_horizon"), 0.1)
}

func TestRowsThatAWrongClockDatedArePrunedInTheirTurn(t *testing.T) {
	r := newRealm(t)
	r.record(100, -365, -365, -365, -365, 95, 10, 365, 5)
	assert.Equal(t, []int{3, 3, 0}, []int{r.pruneLedger(), r.pruneLedger(), r.pruneLedger()})
	assert.InDelta(t, 95, r.daysSince("ledger_horizon"), 0.1)
}

func TestSeveralNodesCountTimeNoFasterThanOne(t *testing.T) {
	began := time.Now()
	r := realm{t, repotest.New(t)}
	var keepers []*clock.Keeper
	for range 20 {
		keepers = append(keepers, clock.NewKeeper(r.db, lease))
	}
	for range 5 {
		for _, keeper := range keepers {
			require.NoError(t, keeper.Note(t.Context()))
		}
	}
	served := r.number(`SELECT extract(epoch FROM max(served)) FROM realm.clock`)
	assert.Greater(t, served, 0.001)
	assert.Less(t, served, time.Since(began).Seconds())
}
