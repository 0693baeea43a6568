package client_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/clienttest"
)

func TestARepeatedOrderLeavesTheClaimAndTheLedgerAsTheyWere(t *testing.T) {
	g := startGame(t)
	alice := g.NewPlayer(100)
	buy := func(order string, price int64) client.Ticket {
		return g.TransferOnce(order, client.Burn(alice, gold, price, "hat"), client.MintItem(alice, &api.Item{Definition: "hat", Count: 1}, "hat"))
	}
	cursor := clienttest.Await[client.LedgerRead](g, g.ReadLedger(&api.ReadLedgerRequest{Limit: 1000})).Page.Cursor

	first, second := buy("a", 40), buy("a", 40)
	transferred(g, first)
	g.Refusal(second, api.Code_ORDER_APPLIED)
	g.Refusal(buy("a", 41), api.Code_ORDER_REUSED)
	require.Equal(t, goods{gold: 60, "hat": 1}, goodsOf(alice))

	// What is stored would pay for "b", but the game has spent it.
	alice.Currencies[gold] = 10
	g.Refusal(buy("a", 40), api.Code_ORDER_APPLIED)
	g.Refusal(buy("b", 40), api.Code_NOT_ENOUGH)
	transferred(g, buy("b", 10))
	require.Equal(t, goods{"hat": 2}, goodsOf(alice))
	requireStoredAsLive(t, g, alice)

	var amounts []int64
	for _, entry := range clienttest.Await[client.LedgerRead](g, g.ReadLedger(&api.ReadLedgerRequest{Cursor: cursor})).Page.Entries {
		amounts = append(amounts, entry.Amount)
	}
	require.Equal(t, []int64{40, 1, 10, 1}, amounts)
}
