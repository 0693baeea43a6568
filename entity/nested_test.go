package entity_test

import (
	"context"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/entity"
)

func TestANestedUnitThatFailsUndoesOnlyItself(t *testing.T) {
	t.Parallel()
	ctx, store := t.Context(), newStore(t)
	deeds, chests, kept, undone := tableOf[Deed](t, store), tableOf[Chest](t, store), &Deed{ID: 1}, &Deed{ID: 2}
	require.NoError(t, store.Transact(ctx, entity.Realm, func(tx *entity.Tx) error {
		require.NoError(t, tx.Transact(func(tx *entity.Tx) error { return deeds.In(tx).Upsert(ctx, kept) }))
		assert.Equal(t, io.EOF, tx.Transact(func(tx *entity.Tx) error {
			require.NoError(t, deeds.In(tx).Upsert(ctx, kept))
			require.NoError(t, tx.Transact(func(tx *entity.Tx) error { return deeds.In(tx).Upsert(ctx, undone) }))
			return io.EOF
		}))
		assert.ErrorContains(t, tx.Transact(func(tx *entity.Tx) error {
			_ = chests.In(tx).Upsert(ctx, &Chest{Gold: -1})
			return nil
		}), "check constraint")
		return chests.In(tx).Upsert(ctx, &Chest{ID: 5})
	}))
	assert.Equal(t, []*Deed{{ID: 1, Version: 1}, {ID: 2}}, []*Deed{kept, undone})
	assert.Equal(t, []*Deed{kept}, all(t, deeds))
	assert.Equal(t, []*Chest{{ID: 5}}, all(t, chests))
}

func TestADeadlockInANestedUnitRunsTheWholeTransactionAgain(t *testing.T) {
	t.Parallel()
	database := newDatabase(t)
	exec(t, database, `CREATE SEQUENCE tries;
		CREATE FUNCTION fail_once() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN IF nextval('tries') = 1 THEN RAISE deadlock_detected; END IF; RETURN NEW; END $$;
		CREATE TRIGGER fail_once BEFORE INSERT ON game.chests FOR EACH ROW EXECUTE FUNCTION fail_once()`)
	ctx, store := t.Context(), open(t, configFor(database))
	chests, runs := tableOf[Chest](t, store), 0
	require.NoError(t, store.Transact(ctx, entity.Realm, func(tx *entity.Tx) error {
		runs++
		_ = tx.Transact(func(tx *entity.Tx) error { return chests.In(tx).Upsert(ctx, &Chest{ID: 1}) })
		return nil
	}))
	assert.Equal(t, 2, runs)
	assert.Len(t, all(t, chests), 1)
}

func TestANestedUnitThatCannotBeUndoneKeepsTheTransactionFromCommitting(t *testing.T) {
	t.Parallel()
	store := newStore(t)
	chests := tableOf[Chest](t, store)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	require.Error(t, store.Transact(ctx, entity.Realm, func(tx *entity.Tx) error {
		_ = tx.Transact(func(tx *entity.Tx) error {
			require.NoError(t, chests.In(tx).Upsert(ctx, &Chest{ID: 1}))
			cancel()
			return assert.AnError
		})
		return nil
	}))
	assert.Empty(t, all(t, chests))
}
