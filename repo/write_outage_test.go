package repo_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
)

// watch returns a function that waits for the next beginning or end of an outage.
func watch(t *testing.T, db *repo.DB) (next func() error) {
	changes := make(chan error, 16)
	go db.Watch(t.Context(), func(err error) { changes <- err })
	return func() error {
		select {
		case err := <-changes:
			return err
		case <-soonerThanAnAttemptEnds(t).Done():
			require.FailNow(t, "the probe noticed nothing")
			return nil
		}
	}
}

func TestATrialWriteNeedsTheRightsThatSavesDo(t *testing.T) {
	t.Parallel()
	database, role := repotest.Migrated(t), "role_"+strings.ToLower(rand.Text())
	owner := repotest.Open(t, database)
	exec(t, owner, `CREATE ROLE `+role+` LOGIN; GRANT USAGE ON SCHEMA realm TO `+role+`; GRANT ALL ON ALL TABLES IN SCHEMA realm TO `+role)
	db := repotest.Open(t, database+"&user="+role)
	for _, right := range []string{
		"UPDATE ON realm.hosts", "UPDATE ON realm.keys", "UPDATE ON realm.characters", "INSERT ON realm.items",
		"UPDATE ON realm.components", "INSERT ON realm.ledger", "INSERT ON realm.receipts",
	} {
		exec(t, owner, `REVOKE `+right+` FROM `+role)
		require.ErrorContains(t, db.TryWriting(t.Context()), "permission denied", right)
		exec(t, owner, `GRANT `+right+` TO `+role)
		require.NoError(t, db.TryWriting(t.Context()))
	}
}

func TestAFullDiskIsAnOutageUntilALargeWriteFits(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	exec(t, db, `CREATE SEQUENCE tried;
		CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF nextval('tried') = 1 THEN RAISE disk_full; END IF;
			RETURN NULL;
		END $$;
		CREATE TRIGGER full_disk AFTER INSERT ON realm.receipts FOR EACH ROW WHEN (length(NEW.answer) > 8192) EXECUTE FUNCTION full_disk()`)
	next := watch(t, db)
	require.Error(t, raise(db.Gorm(t.Context()), "53100"))
	require.ErrorContains(t, next(), "53100")

	require.NoError(t, next())
	var tried int
	require.NoError(t, db.Gorm(t.Context()).Raw(`SELECT last_value FROM tried`).Scan(&tried).Error)
	require.Equal(t, 2, tried, "small writes worked throughout, and must not end it")
}

func TestCommitsThatWaitForAMissingStandbyAreAnOutage(t *testing.T) {
	t.Parallel()
	database := pgtest.Private(t).ConnectionString("postgres")
	require.NoError(t, repotest.Migrate(database))
	db := repotest.Open(t, database)
	waitFor := func(standby string) {
		exec(t, db, `ALTER SYSTEM SET synchronous_standby_names = '`+standby+`'`)
		exec(t, db, `SELECT pg_reload_conf()`)
	}
	next := watch(t, db)
	waitFor("missing")
	go func() {
		for t.Context().Err() == nil && db.Reachable() == nil { // until one comes after the setting
			_, _ = db.TakeIDs(t.Context(), 1)
		}
	}()
	require.ErrorContains(t, next(), "standby")
	require.ErrorContains(t, db.TryWriting(t.Context()), "standby")
	waitFor("")
	require.NoError(t, next())
}
