package client_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/clienttest"
)

func newBank(g *clienttest.Game, founder *client.Claim) client.Key {
	return client.Key(created(g, g.CreateGuild("Bankers", founder.Key(), "founder")).Key)
}

func TestAPendingTransferSetsAsideWhatItTakesAndKeepsLoot(t *testing.T) {
	g := startGame(t)
	alice, bob := g.NewPlayer(0), g.NewPlayer(100)
	sword, arrows := stack(alice, "sword", "hand", 1), stack(alice, "arrow", "", 10)
	trade := g.Transfer(client.Give(sword, client.Place{Party: bob, Slot: "hand"}), client.Split(arrows, 4, bob), client.Pay(bob, alice, gold, 70))
	require.Equal(t, goods{"arrow": 6}, goodsOf(alice))
	require.Equal(t, goods{gold: 30}, goodsOf(bob))
	require.Zero(t, sword.Count)

	again, overspend, overdraw := g.Transfer(client.Give(sword, bob)), g.Transfer(client.Pay(bob, alice, gold, 31)), g.Transfer(client.Split(arrows, 7, bob))
	require.Error(t, alice.Items.Destroy(arrows))
	require.False(t, alice.Items.Free(nil, "hand"))
	require.Empty(t, bob.Items.Create("club", "hand").Slot())
	arrows.Count += 5
	alice.Currencies[gold]++
	bob.Currencies[gold] -= 30

	transferred(g, trade)
	g.Refusal(again, api.Code_BUSY)
	g.Refusal(overspend, api.Code_NOT_ENOUGH)
	g.Refusal(overdraw, api.Code_NOT_ENOUGH)
	require.Equal(t, goods{"arrow": 11, gold: 71}, goodsOf(alice))
	require.Equal(t, goods{"arrow": 4, "sword": 1, "club": 1}, goodsOf(bob))
	require.Equal(t, sword.ID(), bob.Items.At(nil, "hand").ID())
	g.Refusal(g.Transfer(client.Give(sword, bob)), api.Code_NOT_YOURS)
	requireStoredAsLive(t, g, alice)
	requireStoredAsLive(t, g, bob)
}

func TestARefusedTransferGivesEverythingBackAndKeepsOtherChanges(t *testing.T) {
	g := startGame(t)
	alice, bob := g.NewPlayer(50), g.NewPlayer(math.MaxInt64)
	bag, gem := stack(alice, "bag", "back", 1), stack(alice, "gem", "", 3)
	require.NoError(t, alice.Items.Move(gem, bag, "0"))
	trade := g.Transfer(client.Give(bag, client.Place{Party: bob, Slot: "back"}), client.Pay(alice, bob, gold, 20))
	require.Nil(t, alice.Items.Get(gem.ID()))

	g.Refusal(trade, api.Code_OVERFLOW)
	require.Equal(t, goods{"bag": 1, "gem": 3, gold: 50}, goodsOf(alice))
	require.True(t, bob.Items.Free(nil, "back"))
	requireStoredAsLive(t, g, alice)
}

func TestLootAddedToAStackThatLeavesStaysBehind(t *testing.T) {
	g := startGame(t)
	alice, bob := g.NewPlayer(0), g.NewPlayer(0)
	ore, wood := stack(alice, "ore", "", 5), stack(alice, "wood", "", 5)
	id := ore.ID()
	sent := g.Transfer(client.Give(ore, bob))
	g.Tick()
	waiting := g.Transfer(client.Give(wood, bob))
	ore.Count += 2
	wood.Count += 3
	transferred(g, sent)
	transferred(g, waiting)

	require.Equal(t, goods{"ore": 2, "wood": 3}, goodsOf(alice))
	require.Equal(t, goods{"ore": 5, "wood": 5}, goodsOf(bob))
	require.NotEqual(t, id, ore.ID())
	requireStoredAsLive(t, g, alice)
}

func TestChangingAStackDoesNotChangeWhatATransferTakesFromItOrAddsToIt(t *testing.T) {
	g := startGame(t)
	for name, c := range map[string]struct {
		queued, merge bool
		slot          string
		alice, bob    goods
	}{
		"a split":                        {alice: goods{"ingot": 1}, bob: goods{"ore": 104}},
		"a split that is refused":        {slot: "taken", alice: goods{"ingot": 1, "ore": 99}, bob: goods{"ore": 5}},
		"a split that has to wait":       {queued: true, alice: goods{"ingot": 1, "ore": 99}, bob: goods{"ore": 5}},
		"a merge into it":                {merge: true, alice: goods{"ingot": 100, "ore": 5}, bob: goods{}},
		"a merge into it that must wait": {queued: true, merge: true, alice: goods{"ingot": 100}, bob: goods{"ore": 5}},
	} {
		alice, bob := g.NewPlayer(0), g.NewPlayer(0)
		ore, his := stack(alice, "ore", "", 100), stack(bob, "ore", "taken", 5)
		move := client.Split(ore, 99, client.Place{Party: bob, Slot: c.slot})
		if c.merge {
			move = client.Merge(his, 0, ore)
		}
		ticket := g.Transfer(move)
		if !c.queued {
			g.Tick()
		}
		ore.Definition = "ingot"
		clienttest.Await[client.Event](g, ticket)

		require.Equal(t, c.alice, goodsOf(alice), name)
		require.Equal(t, c.bob, goodsOf(bob), name)
		requireStoredAsLive(t, g, alice)
	}
}

func TestMailFromANilClaimIsRefusedRatherThanSentAsAGrant(t *testing.T) {
	g := startGame(t)
	nobody, bob := g.Claimed(1), g.NewCharacter(nil)
	g.Refusal(g.Transfer(client.Send(g.NewParcel(), client.Parcel{From: nobody, To: bob})), api.Code_INVALID)
}

func TestEveryKindOfMoveShowsInTheClaims(t *testing.T) {
	g := startGame(t)
	alice, bob := g.NewPlayer(0), g.NewPlayer(0)
	account := client.Key(alice.About.GetCharacter().Account)
	plot := g.LogIn(created(g, g.CreatePlot("1 Quay", alice.Key())).Key)
	bag, gem, chair := stack(alice, "bag", "back", 1), stack(alice, "gem", "", 3), stack(alice, "chair", "", 1)
	ore, moreOre, cloak := stack(alice, "ore", "", 9), stack(bob, "ore", "", 1), stack(bob, "cloak", "shoulders", 1)
	require.NoError(t, alice.Items.Move(gem, bag, "0"))

	g.Commit(
		client.Swap(bag, cloak),
		client.Merge(ore, 4, moreOre),
		client.BurnItem(ore, 2, "smelted"),
		client.Give(chair, client.Place{Party: plot, Placement: &api.Placement{Yaw: 90}}),
		client.Mint(account, gold, 10, "purchase"),
		client.Pay(account, alice, gold, 8),
		client.Burn(alice, gold, 3, "tax"), // out of what the move before brings
		client.MintItem(bob, &api.Item{Definition: "cape", Count: 1}, "purchase"),
		client.MintEntitlement(account, "founder", "purchase"),
		client.PutComponent(account, "prefs", &api.Component{Json: "{}"}),
	)
	require.Equal(t, goods{"cloak": 1, "ore": 3, gold: 5}, goodsOf(alice))
	require.Equal(t, goods{"bag": 1, "gem": 3, "ore": 5, "cape": 1}, goodsOf(bob))
	require.Same(t, bob.Items.At(nil, "shoulders"), bob.Items.Get(gem.ID()).Container())
	require.EqualValues(t, 90, plot.Items.Get(chair.ID()).Placement.Yaw)
	wallet := loaded(g, g.Load(int64(account))).Snapshot
	require.Equal(t, goods{gold: 2}, goodsIn(wallet.Data))
	require.Equal(t, []string{"founder"}, wallet.GetAccount().Entitlements)
	require.Contains(t, wallet.Data.Components, "prefs")

	g.Commit(
		client.BurnEntitlement(account, "founder", "refund"),
		client.Merge(ore, 0, moreOre),
		client.Give(bob.Items.Get(gem.ID()), client.Place{Party: bob, Slot: "neck"}),
		client.BurnItem(bob.Items.Get(bag.ID()), 0, "torn"),
	)
	require.Equal(t, goods{"gem": 3, "ore": 8, "cape": 1}, goodsOf(bob))
	for _, c := range []*client.Claim{alice, bob, plot} {
		requireStoredAsLive(t, g, c)
	}
}

func TestOffersTradeAcrossHosts(t *testing.T) {
	node := startNode(t)
	east, west := clienttest.Connect(t, node), clienttest.Connect(t, node)
	alice, bob := east.NewPlayer(0), west.NewPlayer(30)
	sword, hers, his := alice.Items.Create("sword", ""), east.NewParcel(), west.NewParcel()
	east.Refusal(east.Transfer(client.Give(sword, bob)), api.Code_CLAIMED)
	east.Refusal(east.Transfer(client.Give(sword, client.Key(bob.Key()))), api.Code_CLAIMED)

	east.Commit(client.Send(hers, client.Parcel{From: alice, To: bob.Key(), Offer: true}), client.Give(sword, hers))
	west.Commit(client.Send(his, client.Parcel{From: bob, To: alice.Key(), Offer: true}), client.Pay(bob, his, gold, 30))
	east.Commit(client.SwapParcels(hers, his), client.Collect(his, alice, nil, nil))
	west.Commit(client.Collect(hers, bob, nil, map[int64]string{sword.ID(): "hand"}))
	require.Equal(t, goods{gold: 30}, goodsOf(alice))
	require.Equal(t, sword.ID(), bob.Items.At(nil, "hand").ID())
}

func TestACrashCannotKeepBothASoldItemAndItsPrice(t *testing.T) {
	g := startGame(t)
	alice, friend := g.NewPlayer(0), g.NewCharacter(nil)
	sword := alice.Items.Create("sword", "")
	saved(g, alice.Save())

	require.NoError(t, alice.Items.Destroy(sword)) // sold to a vendor, and not yet saved
	alice.Currencies[gold] += 100
	parcel := g.NewParcel()
	g.Commit(client.Send(parcel, client.Parcel{From: alice, To: friend}), client.Pay(alice, parcel, gold, 1))
	alice.Currencies[gold] += 1000
	released(g, alice.Abandon())

	require.Equal(t, goods{gold: 99}, goodsOf(g.LogIn(alice.Key())))
	g.Refusal(g.Transfer(client.Pay(alice, client.Key(friend), gold, 1)), api.Code_CLAIM_LOST)
}

func TestCrossedWithdrawalsFromOneBankCreateNothing(t *testing.T) {
	node := startNode(t)
	east, west := clienttest.Connect(t, node), clienttest.Connect(t, node)
	alice, bob := east.NewPlayer(0), west.NewPlayer(0)
	bank := newBank(east, alice)
	ore, wood := stack(alice, "ore", "", 5), stack(bob, "wood", "", 7)

	// Each deposits unsaved loot, and at once goes for the other's deposit and for its own.
	tickets := map[*clienttest.Game][]client.Ticket{
		east: {east.Transfer(client.Give(ore, bank)), east.Transfer(client.Give(client.ItemOf(bank, wood.ID()), alice)), east.Transfer(client.Split(client.ItemOf(bank, ore.ID()), 2, alice))},
		west: {west.Transfer(client.Give(wood, bank)), west.Transfer(client.Give(client.ItemOf(bank, ore.ID()), bob)), west.Transfer(client.Split(client.ItemOf(bank, wood.ID()), 2, bob))},
	}
	for i := range 3 {
		for g := range tickets {
			clienttest.Await[client.Event](g, tickets[g][i])
		}
	}
	requireStoredAsLive(t, east, alice)
	requireStoredAsLive(t, west, bob)
	require.Equal(t, goods{"ore": 5, "wood": 7}, goodsIn(east.Stored(int64(bank))).add(goodsOf(alice), 1).add(goodsOf(bob), 1))
}

func TestTransfersThroughOneBankDoNotWaitForEachOther(t *testing.T) {
	node := startNode(t)
	g, observer := clienttest.Connect(t, node), clienttest.Connect(t, node)
	alice, bob := g.NewPlayer(1), g.NewPlayer(2)
	bank := newBank(g, alice)
	g.Transfer(client.Pay(alice, bank, gold, 1))
	g.Transfer(client.Pay(bob, bank, gold, 2))
	g.Tick()
	awaitStored(t, observer, int64(bank), goods{gold: 3}) // g has polled neither answer.
}

// awaitStored reads a key until it holds these goods.
func awaitStored(t *testing.T, observer *clienttest.Game, key int64, want goods) {
	t.Helper()
	for ctx := patiently(t); len(goodsIn(observer.Stored(key)).add(want, -1)) > 0; {
		require.NoError(t, ctx.Err())
	}
}
