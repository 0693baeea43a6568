package repo_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/relay"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
)

func TestAnOutageIsNoticedAndRestartsTheStretchOfContact(t *testing.T) {
	t.Parallel()
	var away atomic.Bool
	db := repotest.Open(t, relay.EditReplies(t, newDatabase(t), func(reply []byte) []byte {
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
