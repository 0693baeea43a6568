package repo_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/relay"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
)

func TestAnOutageIsNoticedAndRestartsTheStretchOfContact(t *testing.T) {
	t.Parallel()
	var away atomic.Bool
	db := repotest.Open(t, relay.EditReplies(t, repotest.Migrated(t), func(reply []byte) []byte {
		if away.Load() {
			return nil
		}
		return reply
	}))
	require.False(t, db.SteadyFor(time.Nanosecond), "nothing has been probed")
	changes := make(chan error, 2)
	go db.Watch(t.Context(), func(err error) { changes <- err })
	steady := func() bool { return db.SteadyFor(500 * time.Millisecond) }
	require.Eventually(t, steady, time.Minute, 10*time.Millisecond)

	away.Store(true)
	require.Equal(t, repo.Unavailable, repo.CodeOf(<-changes))
	require.Error(t, db.Reachable())
	require.False(t, db.SteadyFor(0))

	away.Store(false)
	require.NoError(t, <-changes)
	require.NoError(t, db.Reachable())
	require.False(t, steady())
	require.Eventually(t, steady, time.Minute, 10*time.Millisecond)

	err := db.TransactOnce(t.Context(), func(tx repo.Tx) error { return tx.Exec(`SELECT pg_terminate_backend(pg_backend_pid())`).Error })
	require.Equal(t, repo.Unavailable, repo.CodeOf(err))
	require.False(t, steady(), "a break between two probes counts too")
}

// soonerThanAnAttemptEnds fails work that is left to the timeouts of an attempt or a transaction.
func soonerThanAnAttemptEnds(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 25*time.Second)
	t.Cleanup(cancel)
	return ctx
}

func TestWorkOnASilentConnectionMovesToANewOneAndItsLocksAreFreed(t *testing.T) {
	t.Parallel()
	wire, database := relay.ToDatabase(t, pgtest.Empty(t))
	db, ctx := repotest.Open(t, database), soonerThanAnAttemptEnds(t)
	pool, err := db.Gorm(ctx).DB()
	require.NoError(t, err)
	var idle []func() error
	for range repo.Reserve {
		conn, err := pool.Conn(ctx)
		require.NoError(t, err)
		idle = append(idle, conn.Close)
	}
	for _, release := range idle {
		require.NoError(t, release())
	}
	go db.Watch(t.Context(), func(error) {})

	attempts := 0
	require.NoError(t, db.Transact(ctx, func(tx repo.Tx) error {
		err := tx.Exec(`SELECT pg_advisory_xact_lock(1)`).Error
		if attempts++; attempts == 1 {
			wire.Silence()
		}
		if err != nil {
			return err
		}
		return tx.Exec(`SELECT`).Error
	}))
	require.Greater(t, attempts, 1)
}

func TestSlowStatementIsNotTakenForASilentConnection(t *testing.T) {
	t.Parallel()
	db := repotest.Open(t, pgtest.Empty(t))
	go db.Watch(t.Context(), func(error) {})
	require.NoError(t, db.TransactOnce(t.Context(), func(tx repo.Tx) error { return tx.Exec(`SELECT pg_sleep(3)`).Error }))
}

func TestProbeNoticesADatabaseThatHasBecomeReadOnly(t *testing.T) {
	t.Parallel()
	server := pgtest.Private(t)
	database := server.ConnectionString("postgres")
	require.NoError(t, repotest.Migrate(database))
	db, operator := repotest.Open(t, database), repotest.Open(t, database).Gorm(t.Context())
	changes := make(chan error, 2)
	go db.Watch(t.Context(), func(err error) { changes <- err })
	next := func(readOnly string) error {
		require.NoError(t, operator.Exec(`ALTER SYSTEM SET default_transaction_read_only = `+readOnly).Error)
		require.NoError(t, operator.Exec(`SELECT pg_reload_conf()`).Error)
		select {
		case err := <-changes:
			return err
		case <-soonerThanAnAttemptEnds(t).Done():
			require.FailNow(t, "the probe noticed nothing")
			return nil
		}
	}
	require.ErrorContains(t, next("on"), "read")
	require.Error(t, db.Reachable())
	require.NoError(t, next("off"))
}
