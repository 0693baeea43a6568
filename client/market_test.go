package client_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo/recovery"
)

func parcelsFor(g *clienttest.Game, list *api.ListParcelsRequest) []*api.Snapshot {
	return clienttest.Await[client.Listed](g, g.ListParcels(list)).List
}

func TestFiftyRacersOnTwoNodesGetOneWinningBidAndTheOthersTheirMoneyBack(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	games := []*clienttest.Game{clienttest.Connect(t, node), clienttest.Connect(t, servertest.Start(t, servertest.Like(node)))}
	g := games[0]
	seller, lot := g.NewPlayer(0), g.NewParcel()
	g.Commit(client.Send(lot, client.Parcel{From: seller, LeastBid: &api.Money{Currency: "gold", Amount: 1}}), client.Give(seller.Items.Create("ring", ""), lot))
	racers, open := make([]*client.Claim, 50), map[client.Ticket]bool{}
	for i := range racers {
		racers[i] = games[i%2].NewPlayer(100)
	}
	for i, racer := range racers { // Each amount is bid once on each node.
		open[games[i%2].Transfer(client.Bid(lot, racer, "gold", int64(1+i/2)))] = true
	}
	for timeout := time.After(clienttest.Patience); len(open) > 0; {
		select {
		case <-games[0].Ready():
		case <-games[1].Ready():
		case <-timeout:
			require.FailNow(t, "bids are unanswered")
		}
		for _, game := range games {
			for event := range game.Poll() {
				if refused, is := event.(client.Refused); is {
					require.Equal(t, api.Code_BID_TOO_LOW, refused.Refusal.Code)
				}
				delete(open, client.TicketOf(event))
			}
		}
	}
	faults, err := recovery.Verify(t.Context(), node.DB)
	require.NoError(t, err)
	require.Empty(t, faults)
	leader := clienttest.Await[client.Loaded](g, g.Load(int64(lot))).Snapshot.GetParcel().Auction.Bidder
	require.Len(t, parcelsFor(g, &api.ListParcelsRequest{Bidder: leader}), 1)

	require.NoError(t, node.DB.Gorm(t.Context()).Exec(`UPDATE realm.parcels SET expires_at = sent_at WHERE id = ?`, lot).Error)
	for clienttest.Next[client.ParcelWaiting](g).Claim != seller {
		continue
	}
	require.EqualValues(t, 25, parcelsFor(g, &api.ListParcelsRequest{Recipient: seller.Key()})[0].Data.Currencies["gold"])
	for i, racer := range racers {
		gold, items := racer.Currencies["gold"], 0
		for _, parcel := range parcelsFor(games[i%2], &api.ListParcelsRequest{Recipient: racer.Key()}) {
			gold, items = gold+parcel.Data.Currencies["gold"], items+len(parcel.Data.Items)
		}
		if racer.Key() == leader {
			require.Equal(t, []int{75, 1}, []int{int(gold), items})
		} else {
			require.Equal(t, []int{100, 0}, []int{int(gold), items})
		}
	}
}

func TestALetterWaitsOnlyBetweenItsArrivalAndBeingEmptied(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	g := clienttest.Connect(t, node)
	sender, reader, letter := g.NewPlayer(0), g.NewPlayer(10), g.NewParcel()
	rose, price := sender.Items.Create("rose", ""), &api.Money{Currency: "gold", Amount: 4}
	g.Commit(client.Send(letter, client.Parcel{From: sender, To: reader.Key(), Price: price, Delay: time.Hour}),
		client.Give(rose, letter), client.Mint(letter, "gems", 2, "gift"))
	mailbox := &api.ListParcelsRequest{Recipient: reader.Key()}
	waiting := func() bool {
		return clienttest.Await[client.Loaded](g, g.Load(reader.Key())).Snapshot.GetCharacter().ParcelsWaiting
	}
	require.Empty(t, parcelsFor(g, mailbox))
	require.False(t, waiting())

	require.NoError(t, node.DB.Gorm(t.Context()).Exec(`UPDATE realm.parcels SET arrives_at = sent_at WHERE id = ?`, letter).Error)
	require.Same(t, reader, clienttest.Next[client.ParcelWaiting](g).Claim)
	g.Commit(client.MarkLetter(letter, reader, true), client.TakeItem(letter, reader, price, rose.ID(), "hand"))
	require.True(t, waiting())
	g.Commit(client.TakeMoney(letter, reader, nil, "gems"))
	require.False(t, waiting())
	require.Equal(t, map[string]int64{"gold": 6, "gems": 2}, reader.Currencies)
	require.NotNil(t, reader.Items.Get(rose.ID()))

	g.Commit(client.CollectAndKeep(letter, reader, nil, nil))
	kept := parcelsFor(g, mailbox)[0].GetParcel()
	require.True(t, kept.Read && kept.Status == api.ParcelStatus_KEPT, "%v", kept)
	g.Commit(client.DeleteLetter(letter, reader))
	require.Empty(t, parcelsFor(g, mailbox))
}
