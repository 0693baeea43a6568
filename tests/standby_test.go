package tests

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/postgres"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

func replicatedZone(t *testing.T) (z *zone, primary, standby *postgres.Server) {
	primary = pgtest.Private(t)
	require.NoError(t, repotest.Migrate(primary.ConnectionString("postgres")))
	standby = pgtest.SynchronousStandby(t, primary)
	database := pgtest.Either(t, standby, primary) // nexus must pass by the one that only reads
	return joinZone(t, onDatabase(database).serve(t).addr, masterKey(t, database)), primary, standby
}

func TestNothingConfirmedIsLostWhenTheStandbyTakesOver(t *testing.T) {
	t.Parallel()
	z, primary, standby := replicatedZone(t)
	players := z.gather(32)
	players.advance(20)

	require.NoError(t, primary.Crash())
	promoting := time.Now()
	require.NoError(t, standby.Promote(t.Context()))
	promoted := time.Now()
	players.advance(2) // the second began after the promotion
	t.Logf("promotion took %v, and every player had saved again %v later", promoted.Sub(promoting), time.Since(promoted))
	assert.Less(t, time.Since(promoted), 5*time.Second)
	players.advance(20)
	players.disperse()
}

func TestACommitThatTheStandbyLacksIsNeverConfirmed(t *testing.T) {
	t.Parallel()
	z, primary, standby := replicatedZone(t)
	account := z.newAccount()
	save, mint := z.play(z.newCharacter(account))(7), mintGold(account, 5)
	db := repotest.Open(t, primary.ConnectionString("postgres")).Gorm(t.Context())
	// Cancelling its wait makes a commit visible, and PostgreSQL reports success.
	cancelWaits := func() (cancelled int64) {
		return db.Exec(`SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND application_name = 'nexus'`).RowsAffected
	}
	require.NoError(t, standby.Stop())

	answers := make(chan error, 2)
	answer := func(_ *api.Answer, err error) { answers <- err }
	go func() { answer(z.Save(t.Context(), save)) }()
	go func() { answer(z.Transfer(t.Context(), mint)) }()
	require.Eventually(t, func() bool {
		cancelWaits()
		return db.Exec(`SELECT FROM realm.keys, account.wallets AS w WHERE version = 7 AND w.amounts = '{5}'`).RowsAffected == 1
	}, patience, pollEvery)
	// The retries find the work done, and must wait for the standby all the same.
	var cancelled int64
	require.Eventually(t, func() bool { cancelled += cancelWaits(); return cancelled >= 8 || len(answers) > 0 }, patience, pollEvery)
	require.Empty(t, answers)

	require.NoError(t, standby.Restart(t.Context()))
	require.NoError(t, <-answers)
	require.NoError(t, <-answers)
	require.NoError(t, primary.Crash())
	require.NoError(t, standby.Promote(t.Context()))
	assert.EqualValues(t, 5, z.gold(account))
	assert.EqualValues(t, 7, z.gold(save.Key))
}

func TestAStandbyIsBackedUpOnlyIfNoPrimaryIsNamed(t *testing.T) {
	t.Parallel()
	primary := pgtest.Private(t)
	require.NoError(t, repotest.Migrate(primary.ConnectionString("postgres")))
	standby := pgtest.SynchronousStandby(t, primary)
	runSQL(t, primary.ConnectionString("postgres"), `SET synchronous_commit = remote_apply; CREATE TABLE replayed ()`)
	either, file := onDatabase(pgtest.Either(t, standby, primary)), filepath.Join(t.TempDir(), "realm.backup")
	assert.NotContains(t, either.succeed(t, "backup", "realm.backup"), "from a standby")

	require.NoError(t, primary.Crash())
	assert.Contains(t, either.succeed(t, "backup", file), "from a standby whose last commit was at 2")
	restored := pgtest.Empty(t)
	onDatabase(restored).succeed(t, "restore", file)
	runSQL(t, restored, `TABLE replayed`)
}

func TestAnOrdinaryRoleIsToldWhetherCommitsWaitForAPhysicalStandby(t *testing.T) {
	t.Parallel()
	primary := pgtest.Private(t)
	superuser := primary.ConnectionString("postgres")
	owner, runtime := withDocumentedRoles(t, superuser)
	require.NoError(t, repotest.Migrate(owner))
	awaitStatus := func(want string) {
		t.Helper()
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			printed, err := onDatabase(runtime).run(t, "status")
			assert.NoError(c, err)
			assert.Regexp(c, "Standby +"+want, printed)
		}, patience, pollEvery)
	}
	waitFor := func(names string) {
		runSQL(t, superuser, `ALTER SYSTEM SET synchronous_standby_names = '`+names+`'`)
		runSQL(t, superuser, `SELECT pg_reload_conf()`)
	}
	awaitStatus("Commits wait for no standby")

	pgtest.SynchronousStandby(t, primary)
	subscriber, err := pgconn.Connect(t.Context(), superuser+"&replication=database&application_name=reports")
	require.NoError(t, err)
	defer func() { assert.NoError(t, subscriber.Close(t.Context())) }()
	awaitStatus("Commits wait for a physical standby: db2")
	waitFor("*")
	awaitStatus("Commits can be confirmed by what is no physical standby: reports")
	waitFor("db3")
	awaitStatus("Commits are held up.* 0 of the 1 needed")
}
