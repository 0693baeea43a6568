package repo_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
)

const serializationFailure = "40001"

func TestAVersionConflictUndoesTheUnitAndIsNeverRetried(t *testing.T) {
	t.Parallel()
	db, attempts := newDB(t), 0
	conflict := api.Refuse(api.Code_VERSION_CONFLICT, "version", "is stale")
	err := db.Transact(t.Context(), func(tx repo.Tx) error {
		attempts++
		require.NoError(t, note(tx, 1))
		batch := &pgx.Batch{}
		batch.Queue(`INSERT INTO notes VALUES (2)`)
		require.NoError(t, tx.Send(batch))
		return conflict
	})
	require.Same(t, conflict, err)
	require.Equal(t, 1, attempts)
	require.Empty(t, notes(t, db))
}

func TestATransientFailureRetriesTheWholeUnitAndNeverAStep(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	var steps []string
	require.NoError(t, db.Transact(t.Context(), func(tx repo.Tx) error {
		steps = append(steps, "unit")
		require.NoError(t, note(tx, len(steps)))
		return tx.Nest(func(tx repo.Tx) error {
			if steps = append(steps, "step"); len(steps) == 2 {
				return raise(tx.DB, serializationFailure)
			}
			return nil
		})
	}))
	require.Equal(t, []string{"unit", "step", "unit", "step"}, steps)
	require.Equal(t, []int{3}, notes(t, db))
}

func TestRetriesAreBoundedAndEndWithTheLastFailure(t *testing.T) {
	t.Parallel()
	attempts := 0
	err := newDB(t).Read(t.Context(), func(db *gorm.DB) error {
		attempts++
		return raise(db, serializationFailure)
	})
	require.Equal(t, repo.Contention, repo.CodeOf(err))
	require.Equal(t, 6, attempts)
}

func TestANestedFailureUndoesOnlyItsOwnWrites(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	require.NoError(t, db.Transact(t.Context(), func(tx repo.Tx) error {
		require.NoError(t, note(tx, 1))
		return tx.Nest(func(tx repo.Tx) error {
			require.NoError(t, note(tx, 2))
			err := tx.Nest(func(tx repo.Tx) error {
				require.NoError(t, note(tx, 3))
				return note(tx, 1)
			})
			require.Equal(t, repo.Duplicate, repo.CodeOf(err))
			return note(tx, 4)
		})
	}))
	require.Equal(t, []int{1, 2, 4}, notes(t, db))
}

func TestAUnitThatSwallowsAnErrorIsNotToldThatItCommitted(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	err := db.Transact(t.Context(), func(tx repo.Tx) error {
		require.NoError(t, note(tx, 1))
		require.Error(t, note(tx, 1))
		return nil
	})
	require.ErrorIs(t, err, pgx.ErrTxCommitRollback)
	require.Empty(t, notes(t, db))
}

func TestAPanicUndoesTheUnitAndFreesItsConnection(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	for range 2 * repo.Reserve {
		require.PanicsWithValue(t, "bug", func() {
			_ = db.Transact(t.Context(), func(tx repo.Tx) error {
				require.NoError(t, note(tx, 1))
				panic("bug")
			})
		})
	}
	require.Empty(t, notes(t, db))
}

func TestCancellingAfterTheLastStatementDoesNotCancelTheCommit(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	ctx, cancel := context.WithCancel(t.Context())
	require.NoError(t, db.Transact(ctx, func(tx repo.Tx) error {
		defer cancel()
		return note(tx, 1)
	}))
	require.Equal(t, []int{1}, notes(t, db))
}

func TestADeadlockIsRetriedAndEachUnitAppliesOnce(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	exec(t, db, `INSERT INTO notes VALUES (1), (2)`)
	var deadlocks atomic.Int32
	var holding sync.WaitGroup
	holding.Add(2)
	var units errgroup.Group
	for _, order := range [][2]int{{1, 2}, {2, 1}} {
		meet := sync.OnceFunc(func() { holding.Done(); holding.Wait() })
		units.Go(func() error {
			return db.Transact(t.Context(), func(tx repo.Tx) error {
				tx.Exec(`SET LOCAL deadlock_timeout = '20ms'`)
				for _, id := range order {
					if err := tx.Exec(`UPDATE notes SET edits = edits + 1 WHERE id = ?`, id).Error; err != nil {
						if server, ok := errors.AsType[*pgconn.PgError](err); ok && server.Code == "40P01" {
							deadlocks.Add(1)
						}
						return err
					}
					meet()
				}
				return nil
			})
		})
	}
	require.NoError(t, units.Wait())
	require.Positive(t, deadlocks.Load())
	var edits []int
	require.NoError(t, db.Gorm(t.Context()).Table("notes").Pluck("edits", &edits).Error)
	require.Equal(t, []int{2, 2}, edits)
}

func TestAUnitWhoseConnectionDiesRunsAgainOnAnother(t *testing.T) {
	t.Parallel()
	db, attempts := newDB(t), 0
	require.NoError(t, db.Transact(t.Context(), func(tx repo.Tx) error {
		attempts++
		if err := note(tx, attempts); err != nil || attempts > 1 {
			return err
		}
		return tx.Exec(`SELECT pg_terminate_backend(pg_backend_pid())`).Error
	}))
	require.Equal(t, []int{2}, notes(t, db))
}

func TestAUnitIsDurableAndReadCommittedWhateverTheServerPrefers(t *testing.T) {
	t.Parallel()
	database := newDatabase(t)
	exec(t, repotest.Open(t, database), `DO $$ BEGIN
		EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database());
		EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = serializable', current_database());
	END $$`)
	var settings string
	require.NoError(t, repotest.Open(t, database).Transact(t.Context(), func(tx repo.Tx) error {
		return tx.Raw(`SELECT current_setting('synchronous_commit') || ', ' || current_setting('transaction_isolation')`).Scan(&settings).Error
	}))
	require.Equal(t, "on, read committed", settings)
}

func TestAPipelineCommitsAllItsBatchesOrNone(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	insert := func(first, second int) error {
		return db.Pipeline(t.Context(), repo.Writing, func(pipeline repo.Sender) (*pgx.Batch, error) {
			opening, closing := &pgx.Batch{}, &pgx.Batch{}
			opening.Queue(`INSERT INTO notes VALUES ($1)`, first)
			closing.Queue(`INSERT INTO notes VALUES ($1)`, second)
			return closing, pipeline.Send(opening)
		})
	}
	require.NoError(t, insert(1, 2))
	require.Equal(t, repo.Duplicate, repo.CodeOf(insert(3, 1)))
	require.NoError(t, insert(4, 5))
	require.Equal(t, []int{1, 2, 4, 5}, notes(t, db))
}
