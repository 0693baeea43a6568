package game

import (
	"slices"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/tests/checker"
)

// Refunds and payments are parcels that nexus makes and the game cannot foresee.
// So all parcels with the label Auction are checked together, as the one key Market.
const (
	Auction = "auction"
	Market  = -1
)

// trySale bids for something, or if nothing is for sale puts up an item.
func (z *zone) trySale(p *player) {
	z.ask(z.host.ListParcels(&api.ListParcelsRequest{Label: Auction, Limit: 3}), request{player: p, then: func(event client.Event) {
		z.record(checker.Record{Kind: checker.Listed})
		d, lots, items := &deal{}, event.(client.Listed).List, slices.Collect(p.Items.All())
		lots = slices.DeleteFunc(lots, func(lot *api.Snapshot) bool { return lot.GetParcel().Sender == p.Key() })
		switch {
		case p.leaving:
			return
		case len(lots) > 0:
			lot := pick(z.random, lots)
			amount := lot.GetParcel().Auction.Bid + 1 + z.random.Int64N(3)
			d.add(client.Bid(client.Key(lot.Key), p.Claim, Gold, amount), p.Key(), Market, checker.Goods{checker.Gold: amount})
		case len(items) > 0:
			lot, item := z.host.NewParcel(), pick(z.random, items)
			d.moves = append(d.moves, client.Send(lot, client.Parcel{
				From: p.Claim, Label: Auction, LeastBid: &api.Money{Currency: Gold, Amount: 1}, ExpiresIn: time.Second,
			}))
			d.add(client.Give(item, lot), p.Key(), Market, checker.Goods{item.ID(): item.Count})
		default:
			return
		}
		z.send(d, p, p)
	}})
}

// checkedAs returns the key under which the checker knows a parcel.
func checkedAs(parcel *api.Snapshot) int64 {
	if parcel.GetParcel().GetLabel() == Auction {
		return Market
	}
	return parcel.Key
}
