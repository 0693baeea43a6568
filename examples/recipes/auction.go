package recipes

import (
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

// ListingFee is what the auction house takes out of the economy for each listing.
const ListingFee = 2

// Sell lists an item: a parcel with a price and no recipient. The first to [Open] it has bought it.
// Unsold, it goes back to the seller after two days.
func Sell(host *client.Host, seller *client.Claim, item *client.Item, price int64) client.Ticket {
	listing := host.NewParcel()
	return host.Transfer(
		client.Burn(seller, "gold", ListingFee, "auction fee"),
		client.Send(listing, client.Parcel{From: seller, Label: "auction", Price: gold(price), ExpiresIn: 48 * time.Hour}),
		client.Give(item, listing),
	)
}

// Browse lists a page of what is for sale. after is the last key of the page before, or 0.
func Browse(host *client.Host, after int64) client.Ticket {
	return host.ListParcels(&api.ListParcelsRequest{Label: "auction", After: after})
}

// Withdraw takes an unsold item back.
func Withdraw(host *client.Host, seller *client.Claim, listing *api.Snapshot) client.Ticket {
	key := client.Key(listing.Key)
	return host.Transfer(client.Return(key, seller), client.Collect(key, seller, nil, nil))
}
