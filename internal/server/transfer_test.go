package server_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/history"
	"github.com/nexus/nexus/repo/page"
)

func TestTradeMovesABagWithItsContentsOnceAndIsInTheLedger(t *testing.T) {
	r := newRig(t, servertest.Alone(t))
	bag := r.item("bag", "back", 1)
	pouch := r.inside(bag, "pouch", "1")
	gem := r.inside(pouch, "gem", "1")
	alice, bob := r.player(having(0, bag, pouch, gem)), r.player(having(0))
	request := &api.TransferRequest{
		Operation: op(), Saves: []*api.SaveRequest{alice.stamp(nil), bob.stamp(having(100))},
		Moves: []*api.Move{give(bag, alice.key, bob.key, "hand"), pay(bob.key, alice.key, 60)},
	}
	answer := must(r.Transfer(t.Context(), request))(t)
	assert.True(t, answer.EqualVT(must(r.secondNode().Transfer(t.Context(), request))(t)), "a resend gets the first answer")

	assert.Equal(t, []int64{60, 40}, []int64{r.gold(alice.key), r.gold(bob.key)})
	assert.Equal(t, []int64{bag.Id, pouch.Id, gem.Id}, answer.Effects[0].RemovedItems)
	assert.Equal(t, map[string]int64{"gold": 40}, answer.Effects[1].Currencies)
	assert.Len(t, answer.Effects[1].Items, 3)
	assert.True(t, gem.EqualVT(r.items(bob.key)[gem.Id]))
	assert.Empty(t, r.items(alice.key))

	path := must(history.LedgerOfItem(t.Context(), r.node.DB, gem.Id, page.Request{}))(t).Rows
	require.Len(t, path, 1)
	assert.Equal(t, []int64{alice.key, bob.key}, []int64{path[0].SourceID, path[0].TargetID})
	newest := must(history.LedgerOfKey(t.Context(), r.node.DB, bob.key, page.Request{Limit: 1}))(t)
	assert.Equal(t, realm.LedgerCurrency, newest.Rows[0].Kind)
	assert.Len(t, must(history.LedgerOfKey(t.Context(), r.node.DB, bob.key, page.Request{Cursor: newest.Next}))(t).Rows, 3)

	assert.ErrorContains(t, r.sql().Exec(`UPDATE realm.ledger SET amount = 0`).Error, "append-only")
	assert.Zero(t, must(history.PruneLedger(t.Context(), r.node.DB, 0, 10))(t)+must(history.PruneLedger(t.Context(), r.node.DB, time.Hour, 10))(t))
	assert.Equal(t, 4, must(history.PruneLedger(t.Context(), r.node.DB, time.Nanosecond, 10))(t))
}

func TestNoSnapshotFromBeforeATradeLandsAfterIt(t *testing.T) {
	r := newRig(t)
	alice, bob := r.player(having(100)), r.character(nil)
	before := alice.stamp(having(100))
	transfer := &api.TransferRequest{Operation: op(), Saves: []*api.SaveRequest{alice.stamp(nil)}, Moves: []*api.Move{pay(alice.key, bob, 100)}}
	careless := alice.stamp(having(100))
	must(r.Transfer(t.Context(), transfer))(t)

	require.NoError(t, alice.send(before))
	refused(t, api.Code_STALE_BASE, alice.send(careless))
	transfer.Operation = op()
	refused(t, api.Code_OVERTAKEN, errOf(r.Transfer(t.Context(), transfer)))
	assert.Equal(t, []int64{0, 100}, []int64{r.gold(alice.key), r.gold(bob)})
}

func TestAccountSpendCommitsBothSidesOrNeither(t *testing.T) {
	r := newRig(t)
	alice := r.player(nil)
	account := r.load(alice.key).GetCharacter().Account
	require.NoError(t, r.move(mint(account, 100)))
	buy := func(entitlement string) error {
		return errOf(r.trade([]*owner{alice},
			&api.Move{Move: &api.Move_Mint{Mint: &api.Mint{To: alice.key, Reason: "shop", What: &api.Mint_Item{Item: &api.Item{Definition: "horse", Count: 1}}}}},
			&api.Move{Move: &api.Move_Mint{Mint: &api.Mint{To: account, Reason: "shop", What: &api.Mint_Entitlement{Entitlement: entitlement}}}},
			&api.Move{Move: &api.Move_Burn{Burn: &api.Burn{From: account, Reason: "shop", What: &api.Burn_Money{Money: gold(60)}}}}))
	}
	require.NoError(t, buy("riding"))
	refused(t, api.Code_ALREADY_ENTITLED, buy("riding"))
	assert.Equal(t, account, refused(t, api.Code_NOT_ENOUGH, buy("flying")).Key)

	assert.EqualValues(t, 40, r.gold(account))
	assert.Equal(t, []string{"riding"}, r.load(account).GetAccount().Entitlements)
	assert.Len(t, r.items(alice.key), 1)
}

func TestCrossedTransfersThroughOneBankAllFinishAndConserve(t *testing.T) {
	r := newRig(t)
	hosts := []*rig{r, r.secondNode()}
	prize := r.item("crown", "", 1)
	var players []*owner
	for i := range 16 {
		players = append(players, hosts[i%2].player(having(10)))
	}
	founder := r.character(having(0, prize))
	bank := r.guild(founder)
	require.NoError(t, r.move(give(prize, founder, bank, "1")))

	assert.Equal(t, map[api.Code]int{won: 1, api.Code_NOT_YOURS: 15}, race(t, 16, func(i int) error {
		p := players[i]
		for range 5 {
			if _, err := p.trade([]*owner{p}, pay(p.key, bank, 2), pay(bank, p.key, 1)); err != nil {
				return err
			}
		}
		return errOf(p.trade([]*owner{p}, give(prize, bank, p.key, "")))
	}))
	assert.EqualValues(t, 16*5, r.gold(bank))
	assert.EqualValues(t, 16*10, r.number(`SELECT sum(amounts[1]) FROM realm.keys WHERE NOT bystander(id)`))
}
