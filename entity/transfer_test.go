package entity_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func minting(to int64, order string, before ...*api.Move) *api.TransferRequest {
	mint := &api.Mint{To: to, Reason: "chest", What: &api.Mint_Money{Money: &api.Money{Currency: "gold", Amount: 5}}}
	return &api.TransferRequest{Order: order, Moves: append(before, &api.Move{Move: &api.Move_Mint{Mint: mint}})}
}

func TestATransferCommitsWithAModulesRowsOrNotAtAll(t *testing.T) {
	t.Parallel()
	c := configFor(newDatabase(t))
	g := clienttest.Connect(t, servertest.Start(t, func(node *config.Config) { node.Persistence = c.Persistence }))
	ctx, store, offline, online := t.Context(), open(t, c), g.NewCharacter(nil), g.NewPlayer(0).Key()
	chests := tableOf[Chest](t, store)
	loot := func(transfer *api.TransferRequest, outcome error) error {
		return store.Transact(ctx, entity.Realm, func(tx *entity.Tx) error {
			require.NoError(t, chests.In(tx).Upsert(ctx, &Chest{}))
			_ = tx.Transfer(ctx, transfer)
			return outcome
		})
	}
	require.ErrorIs(t, loot(minting(offline, "a"), assert.AnError), assert.AnError)
	requireRefused(t, loot(minting(online, "a"), nil), api.Code_CLAIMED, "moves[0]")
	requireRefused(t, loot(nil, nil), api.Code_INVALID, "moves")
	require.NoError(t, loot(minting(offline, "a"), nil))
	requireRefused(t, loot(minting(offline, "a"), nil), api.Code_ORDER_APPLIED, "order")
	g.Refusal(g.TransferOnce("a", client.Mint(client.Key(offline), "gold", 5, "chest")), api.Code_ORDER_APPLIED)
	assert.Len(t, all(t, chests), 1)
	assert.EqualValues(t, 5, g.Stored(offline).Currencies["gold"])

	parcel, err := store.NewID(ctx)
	require.NoError(t, err)
	require.NoError(t, loot(minting(parcel, "", &api.Move{Move: &api.Move_SendParcel{SendParcel: &api.SendParcel{Parcel: parcel, Recipient: online}}}), nil))
	assert.EqualValues(t, 5, g.Stored(parcel).Currencies["gold"])
}
