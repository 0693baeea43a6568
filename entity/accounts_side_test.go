package entity_test

import (
	"context"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
)

// openRealmOn opens a new realm on a shared accounts database.
func openRealmOn(t *testing.T, accounts string) *entity.Store {
	c := configFor(newDatabase(t))
	c.Persistence.AccountConnectionString = accounts
	exec(t, c.Persistence.ConnectionString, `UPDATE realm.counters SET value = random(1, 1000000000000) WHERE name = 'identity'`)
	db, err := repo.OpenRealm(t.Context(), c.Persistence, 1)
	require.NoError(t, err)
	require.NoError(t, db.Pair(t.Context()))
	require.NoError(t, db.Close())
	return open(t, c)
}

func TestAWorldOnTheAccountsSideHasOneWriterAmongAllRealms(t *testing.T) {
	t.Parallel()
	ctx, accounts, options := t.Context(), newDatabase(t), entity.WorldOptions{Side: entity.Accounts}
	east, west := openRealmOn(t, accounts), openRealmOn(t, accounts)
	world, err := east.ClaimWorld(ctx, "badges", options)
	require.NoError(t, err)
	live := []*Badge{{ID: 1}}
	_, err = entity.Track(world, tableOf[Badge](t, east), func() iter.Seq[*Badge] { return slices.Values(live) }, func(b *Badge) *Badge { return new(*b) })
	require.NoError(t, err)
	require.ErrorContains(t, trackNothing[Chest](t, east, world), "accounts side")
	require.NoError(t, save(t, world).Err)
	assert.Equal(t, live, all(t, tableOf[Badge](t, west)))

	briefly, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	_, err = west.ClaimWorld(briefly, "badges", options)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	live = append(live, &Badge{ID: 2})
	require.NoError(t, world.Close(ctx))
	_, err = west.ClaimWorld(ctx, "badges", options)
	require.NoError(t, err)
	assert.Equal(t, live, all(t, tableOf[Badge](t, west)))
}

func TestWithSharedAccountsAModulesTransferStaysOnItsSide(t *testing.T) {
	t.Parallel()
	ctx, accounts := t.Context(), newDatabase(t)
	exec(t, accounts, `INSERT INTO account.accounts (id, username, scheme, role, created_at) VALUES (1, 'ann', '', 'player', now());
		INSERT INTO account.wallets VALUES (1)`)
	store := openRealmOn(t, accounts)
	mint := func(side entity.Side, to int64) error {
		return store.Transact(ctx, side, func(tx *entity.Tx) error { return tx.Transfer(ctx, minting(to, "")) })
	}
	requireRefused(t, mint(entity.Realm, 1), api.Code_ACROSS_DATABASES, "side")
	requireRefused(t, mint(entity.Accounts, api.FirstRealmID), api.Code_ACROSS_DATABASES, "side")
	requireRefused(t, store.Transact(ctx, entity.Accounts, func(tx *entity.Tx) error {
		return tx.Transfer(ctx, minting(1, "", &api.Move{Move: &api.Move_Message{Message: &api.Message{Topic: "news", Data: []byte("hi")}}}))
	}), api.Code_ACROSS_DATABASES, "message")
	require.NoError(t, mint(entity.Accounts, 1))
	gold, err := repo.Scan[int64](ctx, repotest.Open(t, accounts), `SELECT amounts[1] FROM account.wallets`)
	require.NoError(t, err)
	assert.EqualValues(t, 5, gold)
}
