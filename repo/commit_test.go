package repo_test

import (
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/relay"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
)

func TestAUnitWhoseCommitReplyIsLostIsNotRunAgain(t *testing.T) {
	t.Parallel()
	var lose atomic.Int64
	lose.Store(1)
	db := repotest.Open(t, relay.LoseCommits(t, newDatabase(t), &lose))
	attempts := 0
	err := db.Transact(t.Context(), func(tx repo.Tx) error {
		attempts++
		return note(tx, attempts)
	})
	require.Equal(t, repo.OutcomeUnknown, repo.CodeOf(err))
	require.False(t, repo.OutcomeUnknown.Transient())
	require.Equal(t, []int{1}, notes(t, db))
}

func TestNoSettingOfTheServerWeakensACommit(t *testing.T) {
	t.Parallel()
	database := newDatabase(t)
	for configured, want := range map[string]string{"off": "on", "local": "on", "remote_write": "on", "remote_apply": "remote_apply"} {
		db := repotest.Open(t, database+"&synchronous_commit="+configured)
		var inUnit, inPipeline string
		require.NoError(t, db.Transact(t.Context(), func(tx repo.Tx) error { return tx.Raw(`SHOW synchronous_commit`).Scan(&inUnit).Error }))
		require.NoError(t, db.Pipeline(t.Context(), repo.Writing, func(repo.Sender) (*pgx.Batch, error) {
			batch := &pgx.Batch{}
			batch.Queue(`SHOW synchronous_commit`).QueryRow(func(row pgx.Row) error { return row.Scan(&inPipeline) })
			return batch, nil
		}))
		require.Equal(t, []string{want, want}, []string{inUnit, inPipeline}, configured)
	}
}
