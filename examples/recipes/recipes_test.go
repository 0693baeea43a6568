package recipes_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/examples/recipes"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var (
	transferred = clienttest.Await[client.Transferred]
	listed      = clienttest.Await[client.Listed]
)

func twoHosts(t *testing.T) (east, west *clienttest.Game) {
	t.Parallel()
	node := servertest.Start(t, func(c *config.Config) { c.Hosts.Lease = 1500 * time.Millisecond })
	return clienttest.Connect(t, node), clienttest.Connect(t, node)
}

func onlyParcel(t *testing.T, g *clienttest.Game, owner *client.Claim) *api.Snapshot {
	t.Helper()
	parcels := listed(g, recipes.Mailbox(g.Host, owner)).List
	require.Len(t, parcels, 1)
	return parcels[0]
}

func TestMailReachesAnotherHostAndOpensOnce(t *testing.T) {
	east, west := twoHosts(t)
	alice, bob := east.NewPlayer(0), west.NewPlayer(0)
	rose := alice.Items.Create("rose", "")
	transferred(east, recipes.Mail(east.Host, alice, bob.Key(), "For you 🌹", rose))

	require.Same(t, bob, clienttest.Next[client.ParcelWaiting](west).Claim)
	letter := onlyParcel(t, west, bob)
	require.Equal(t, "For you 🌹", letter.GetParcel().Message)
	transferred(west, recipes.Open(west.Host, bob, letter))
	west.Refusal(recipes.Open(west.Host, bob, letter), api.Code_NOT_FOUND)

	require.NotNil(t, bob.Items.Get(rose.ID()))
	require.Empty(t, east.Stored(alice.Key()).GetItems())
}

func TestMailWaitsForAnOfflineCharacterWhoMayDeclineIt(t *testing.T) {
	east, west := twoHosts(t)
	alice, offline := east.NewPlayer(0), west.NewCharacter(nil)
	rose := alice.Items.Create("rose", "")
	transferred(east, recipes.Mail(east.Host, alice, offline, "", rose))

	bob := west.LogIn(offline)
	clienttest.Next[client.ParcelWaiting](west)
	transferred(west, recipes.Decline(west.Host, bob, onlyParcel(t, west, bob)))
	transferred(east, recipes.Open(east.Host, alice, onlyParcel(t, east, alice)))
	require.NotNil(t, alice.Items.Get(rose.ID()))
}

func TestCashOnDeliveryPaysTheSender(t *testing.T) {
	east, west := twoHosts(t)
	alice, bob := east.NewPlayer(0), west.NewPlayer(20)
	sword := alice.Items.Create("sword", "")
	transferred(east, recipes.CashOnDelivery(east.Host, alice, bob.Key(), 30, sword))

	parcel := onlyParcel(t, west, bob)
	west.Refusal(recipes.Open(west.Host, bob, parcel), api.Code_NOT_ENOUGH)
	bob.Currencies["gold"] += 15
	transferred(west, recipes.Open(west.Host, bob, parcel))
	transferred(east, recipes.Open(east.Host, alice, onlyParcel(t, east, alice)))

	require.NotNil(t, bob.Items.Get(sword.ID()))
	require.EqualValues(t, 5, bob.Currencies["gold"])
	require.EqualValues(t, 30, alice.Currencies["gold"])
}

func TestAnAuctionHasOneBuyer(t *testing.T) {
	east, west := twoHosts(t)
	seller, first, second := east.NewPlayer(recipes.ListingFee), west.NewPlayer(50), east.NewPlayer(50)
	ring := seller.Items.Create("ring", "")
	transferred(east, recipes.Sell(east.Host, seller, ring, 40))

	listing := listed(west, recipes.Browse(west.Host, 0)).List[0]
	transferred(west, recipes.Open(west.Host, first, listing))
	east.Refusal(recipes.Open(east.Host, second, listing), api.Code_NOT_FOUND)
	east.Refusal(recipes.Withdraw(east.Host, seller, listing), api.Code_NOT_FOUND)
	transferred(east, recipes.Open(east.Host, seller, onlyParcel(t, east, seller)))

	require.NotNil(t, first.Items.Get(ring.ID()))
	require.Equal(t, []int64{40, 10, 50}, []int64{seller.Currencies["gold"], first.Currencies["gold"], second.Currencies["gold"]})
}

func TestAnUnsoldItemCanBeWithdrawn(t *testing.T) {
	east, _ := twoHosts(t)
	seller := east.NewPlayer(recipes.ListingFee)
	ring := seller.Items.Create("ring", "")
	transferred(east, recipes.Sell(east.Host, seller, ring, 40))
	transferred(east, recipes.Withdraw(east.Host, seller, listed(east, recipes.Browse(east.Host, 0)).List[0]))

	require.NotNil(t, seller.Items.Get(ring.ID()))
	require.Empty(t, listed(east, recipes.Browse(east.Host, 0)).List)
}

func TestCraftingStoresTheSwordTogetherWithWhatItUsedUp(t *testing.T) {
	t.Parallel()
	east := clienttest.Connect(t, servertest.Start(t), func(o *client.Options) { o.GoodsInterval = 10 * time.Millisecond })
	smith := east.NewPlayer(0)
	ore := smith.Items.Create("ore", "")
	ore.Count = 5
	require.True(t, recipes.Craft(smith, ore))
	require.False(t, recipes.Craft(smith, ore))

	clienttest.Next[client.Saved](east) // Changed goods need no call, and wait for no autosave.
	counts := map[string]int64{}
	for _, item := range east.Stored(smith.Key()).Items {
		counts[item.Definition] += item.Count
	}
	require.Equal(t, map[string]int64{"ore": 2, "sword": 1}, counts)
}

func TestAVendorSellsOnlyWhatIsPaidFor(t *testing.T) {
	east, _ := twoHosts(t)
	buyer := east.NewPlayer(50)
	first, second := recipes.BuyFromVendor(east.Host, buyer, "potion", 30), recipes.BuyFromVendor(east.Host, buyer, "potion", 30)
	transferred(east, first)
	east.Refusal(second, api.Code_NOT_ENOUGH)

	stored := east.Stored(buyer.Key())
	require.EqualValues(t, 20, stored.Currencies["gold"])
	require.Len(t, stored.Items, 1)
	require.Equal(t, "potion", buyer.Items.Get(stored.Items[0].Id).Definition)
}

func TestLootOnTheGroundGoesToTheFirstWhoReachesForIt(t *testing.T) {
	east, _ := twoHosts(t)
	alice, quick, slow := east.NewPlayer(0), east.NewPlayer(0), east.NewPlayer(0)
	ground := clienttest.Await[client.Claimed](east, east.ClaimWorld("ground:forest")).Claim
	ring := alice.Items.Create("ring", "")
	transferred(east, recipes.Drop(east.Host, ring, ground, &api.Placement{X: 3}))
	lying := ground.Items.Get(ring.ID())
	require.EqualValues(t, 3, lying.Placement.X)

	first, second := recipes.PickUp(east.Host, lying, quick), recipes.PickUp(east.Host, lying, slow)
	transferred(east, first)
	clienttest.Await[client.Refused](east, second)
	require.Equal(t, ring.ID(), east.Stored(quick.Key()).Items[0].Id)
	for _, other := range []*client.Claim{alice, slow, ground} {
		require.Empty(t, east.Stored(other.Key()).GetItems())
	}
}
