package repo_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/repo"
)

func TestEachErrorHasACodeThatSaysWhetherARetryMayHelp(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	for state, want := range map[string]struct {
		code      repo.Code
		transient bool
	}{
		"40001": {repo.Contention, true},  // serialization failure
		"40P01": {repo.Contention, true},  // deadlock
		"55P03": {repo.Contention, true},  // lock timeout
		"57014": {repo.Contention, true},  // statement timeout
		"08006": {repo.Unavailable, true}, // connection failure
		"53100": {repo.Unavailable, true}, // disk full
		"53200": {repo.ServerFault, true}, // out of memory
		"58030": {repo.ServerFault, true}, // I/O error
		"57P01": {repo.Unavailable, true}, // shutting down
		"25006": {repo.Unavailable, true}, // no longer the primary
		"23505": {repo.Duplicate, false},
		"23514": {repo.Rejected, false}, // check violation
		"42P01": {repo.Rejected, false}, // no such table
	} {
		code := repo.CodeOf(db.TransactOnce(t.Context(), func(tx repo.Tx) error { return raise(tx.DB, state) }))
		require.Equal(t, want.code, code, state)
		require.Equal(t, want.transient, code.Transient(), state)
	}
}

func TestAConstraintThatFailsAtCommitIsNamedAndNotUnknown(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	exec(t, db, `ALTER TABLE notes ADD CONSTRAINT distinct_edits UNIQUE (edits) INITIALLY DEFERRED`)
	err := db.Transact(t.Context(), func(tx repo.Tx) error {
		require.NoError(t, note(tx, 1))
		require.NoError(t, note(tx, 2))
		return nil
	})
	require.Equal(t, repo.Duplicate, repo.CodeOf(err))
	require.Equal(t, "distinct_edits", repo.Violated(err))
}

func TestAnErrorNeverQuotesABoundValue(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	exec(t, db, `CREATE TABLE words (word text UNIQUE); INSERT INTO words VALUES ('hunter2')`)
	for _, sql := range []string{`INSERT INTO words VALUES (?)`, `SELECT CAST(? AS text)::integer`} {
		err := db.Transact(t.Context(), func(tx repo.Tx) error { return tx.Exec(sql, "hunter2").Error })
		require.ErrorContains(t, err, "SQLSTATE")
		require.NotContains(t, err.Error(), "hunter2")
	}
}
