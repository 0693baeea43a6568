package entity_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/repo"
)

func TestARollbackKeepsAnAssignedIDAndTakesBackAVersion(t *testing.T) {
	t.Parallel()
	ctx, store := t.Context(), newStore(t)
	deeds, deed := tableOf[Deed](t, store), &Deed{}
	require.ErrorIs(t, store.Transact(ctx, entity.Realm, func(tx *entity.Tx) error {
		require.NoError(t, deeds.In(tx).Upsert(ctx, deed))
		require.NoError(t, deeds.In(tx).Upsert(ctx, deed))
		assert.Equal(t, []*Deed{{ID: 1, Version: 2}}, all(t, deeds.In(tx)))
		assert.Empty(t, all(t, deeds))
		return assert.AnError
	}), assert.AnError)
	assert.Equal(t, &Deed{ID: 1}, deed)

	require.NoError(t, deeds.Upsert(ctx, &Deed{}, deed))
	assert.Equal(t, []*Deed{{ID: 1, Version: 1}, {ID: 2, Version: 1}}, all(t, deeds))
}

func TestATransactionsHandleIsUselessOnceItEnds(t *testing.T) {
	t.Parallel()
	ctx, store := t.Context(), newStore(t)
	chests := tableOf[Chest](t, store)
	var escaped entity.Table[Chest]
	require.NoError(t, store.Transact(ctx, entity.Realm, func(tx *entity.Tx) error {
		escaped = chests.In(tx)
		return escaped.Upsert(ctx, &Chest{})
	}))
	_, read := escaped.All(ctx)
	_, reserved := escaped.ReserveIDs(ctx, 1)
	for _, err := range []error{read, reserved, escaped.Upsert(ctx, &Chest{}), escaped.Delete(ctx, 1)} {
		assert.ErrorIs(t, err, entity.ErrTxEnded)
	}
	assert.Len(t, all(t, chests), 1)
}

func TestATransactionNeitherSpansSidesNorOutlivesAFailedWrite(t *testing.T) {
	t.Parallel()
	ctx, store := t.Context(), newStore(t)
	badges, deeds := tableOf[Badge](t, store), tableOf[Deed](t, store)
	require.NoError(t, badges.Upsert(ctx, &Badge{}, &Badge{ID: 5}))
	require.ErrorContains(t, store.Transact(ctx, entity.Realm, func(tx *entity.Tx) error {
		return badges.In(tx).Delete(ctx, 5)
	}), "is on the accounts side")
	assert.Len(t, all(t, badges), 2)

	requireRefused(t, store.Transact(ctx, entity.Realm, func(tx *entity.Tx) error {
		require.NoError(t, deeds.In(tx).Upsert(ctx, &Deed{}))
		require.Error(t, deeds.In(tx).Upsert(ctx, &Deed{ID: 9, Version: 3}))
		return nil
	}), api.Code_VERSION_CONFLICT, "Deed[9]")
	assert.Empty(t, all(t, deeds))
}

func TestAGamesOwnErrorIsNeverTakenForAnOutage(t *testing.T) {
	t.Parallel()
	store := newStore(t)
	v := claimVault(t, store, entity.WorldOptions{})
	_, missing := os.Open(filepath.Join(t.TempDir(), "missing"))
	for _, own := range []error{io.ErrUnexpectedEOF, context.DeadlineExceeded, missing} {
		runs := 0
		work := func(*entity.Tx) error {
			runs++
			return own
		}
		require.Equal(t, own, store.Transact(t.Context(), entity.Realm, work))
		var answer error
		require.NoError(t, v.Critical(func(_ context.Context, tx *entity.Tx) error { return work(tx) }, func(err error) { answer = err }))
		v.written() // which waits behind the operation
		require.Equal(t, own, answer)
		require.Equal(t, 2, runs)
	}
}

func TestAnInsertWhoseCommitReplyIsLostKeepsItsIDSoThatARetryAddsNothing(t *testing.T) {
	t.Parallel()
	link := newLink(t, newDatabase(t))
	chests, chest := tableOf[Chest](t, open(t, configFor(link.database))), &Chest{}
	link.dropCommitReply("INSERT 0 1", nil)
	require.Equal(t, repo.OutcomeUnknown, repo.CodeOf(chests.Upsert(t.Context(), chest)))
	require.NoError(t, chests.Upsert(t.Context(), chest))
	assert.Equal(t, []*Chest{{ID: 1}}, all(t, chests))
}
