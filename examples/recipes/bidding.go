package recipes

import (
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

// Auction puts an item up for bids, which rise by at least 5 gold. The house burns 5% of the sale.
// At its end the winner and the seller each find a parcel to [Open], and the game need do nothing.
func Auction(host *client.Host, seller *client.Claim, item *client.Item, leastBid int64, lasts time.Duration) client.Ticket {
	lot := host.NewParcel()
	return host.Transfer(
		client.Send(lot, client.Parcel{From: seller, Label: "auction", LeastBid: gold(leastBid), BidStep: 5, FeeRate: 500, ExpiresIn: lasts}),
		client.Give(item, lot),
	)
}

// Cheapest finds what is on offer of one kind of item. after is the Next of the page before, or empty.
func Cheapest(host *client.Host, definition, after string) client.Ticket {
	return host.SearchListings(&api.SearchListingsRequest{Definition: definition, Currency: "gold", ByPrice: true, After: after})
}

// Outbid bids the least that beats what the player saw. If another was quicker, it is refused as BID_TOO_LOW.
func Outbid(host *client.Host, bidder *client.Claim, lot *api.Listing) client.Ticket {
	auction := lot.Parcel.GetAuction()
	amount := auction.GetLeastBid()
	if auction.GetBid() > 0 {
		amount = auction.Bid + auction.BidStep
	}
	return host.Transfer(client.Bid(client.Key(lot.Key), bidder, "gold", amount))
}
