package recipes_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/examples/recipes"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func TestAnAuctionWithBidsSettlesByItself(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	g := clienttest.Connect(t, node)
	seller, loser, winner := g.NewPlayer(0), g.NewPlayer(100), g.NewPlayer(100)
	ring := seller.Items.Create("ring", "")
	transferred(g, recipes.Auction(g.Host, seller, ring, 35, time.Hour))
	cheapest := func() *api.Listing {
		return clienttest.Await[client.ListingsFound](g, recipes.Cheapest(g.Host, "ring", "")).Listings[0]
	}

	lot := cheapest()
	bid := recipes.Outbid(g.Host, loser, lot)
	require.EqualValues(t, 65, loser.Currencies["gold"], "the bid is set aside at once")
	transferred(g, bid)
	g.Refusal(recipes.Outbid(g.Host, winner, lot), api.Code_BID_TOO_LOW)
	transferred(g, recipes.Outbid(g.Host, winner, cheapest()))
	g.Refusal(recipes.Withdraw(g.Host, seller, &api.Snapshot{Key: lot.Key}), api.Code_HAS_BID)

	require.NoError(t, node.DB.Gorm(t.Context()).Exec(`UPDATE realm.parcels SET expires_at = sent_at WHERE id = ?`, lot.Key).Error)
	for range 3 {
		player := clienttest.Next[client.ParcelWaiting](g).Claim
		parcel := onlyParcel(t, g, player)
		if player == seller {
			want := &api.Sale{Outcome: api.SaleOutcome_SOLD, Parcel: lot.Key, Definition: "ring", Count: 1, Price: &api.Money{Currency: "gold", Amount: 40}, Fee: 2}
			require.True(t, want.EqualVT(parcel.GetParcel().Sale), "%v", parcel)
		}
		transferred(g, recipes.Open(g.Host, player, parcel))
	}
	require.NotNil(t, winner.Items.Get(ring.ID()))
	require.Equal(t, []int64{38, 100, 60}, []int64{seller.Currencies["gold"], loser.Currencies["gold"], winner.Currencies["gold"]})
}
