package repo_test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/repotest"
)

func TestAUnitWhoseCommitReplyIsLostIsNotRunAgain(t *testing.T) {
	t.Parallel()
	var lose atomic.Int64
	lose.Store(1)
	db := repotest.Open(t, repotest.LoseCommits(t, newDatabase(t), &lose))
	attempts := 0
	err := db.Transact(t.Context(), func(tx repo.Tx) error {
		attempts++
		return note(tx, attempts)
	})
	require.Equal(t, repo.OutcomeUnknown, repo.CodeOf(err))
	require.False(t, repo.OutcomeUnknown.Transient())
	require.Equal(t, []int{1}, notes(t, db))
}
