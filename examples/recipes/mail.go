// Package recipes builds crafting, a vendor, loot on the ground, mail, cash on delivery and a buy-it-now auction.
// None can lose or duplicate anything.
package recipes

import (
	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

// Mail sends a letter with attachments to a character who is on any host, or on none.
func Mail(host *client.Host, from *client.Claim, to int64, message string, items ...*client.Item) client.Ticket {
	return send(host, client.Parcel{From: from, To: to, Label: "mail", Message: message}, items...)
}

// CashOnDelivery is mail that costs gold to open. The gold goes back to the sender in a parcel.
func CashOnDelivery(host *client.Host, from *client.Claim, to, price int64, items ...*client.Item) client.Ticket {
	return send(host, client.Parcel{From: from, To: to, Label: "mail", Price: gold(price)}, items...)
}

// Mailbox lists what waits for a character. Call it on a ParcelWaiting event.
func Mailbox(host *client.Host, owner *client.Claim) client.Ticket {
	return host.ListParcels(&api.ListParcelsRequest{Recipient: owner.Key()})
}

// Open collects a parcel, at the price that the player saw in the listing.
func Open(host *client.Host, by *client.Claim, parcel *api.Snapshot) client.Ticket {
	return host.Transfer(client.Collect(client.Key(parcel.Key), by, parcel.GetParcel().GetPrice(), nil))
}

// Decline sends a parcel back to its sender.
func Decline(host *client.Host, by *client.Claim, parcel *api.Snapshot) client.Ticket {
	return host.Transfer(client.Return(client.Key(parcel.Key), by))
}

func send(host *client.Host, parcel client.Parcel, items ...*client.Item) client.Ticket {
	key := host.NewParcel()
	moves := []client.Move{client.Send(key, parcel)}
	for _, item := range items {
		moves = append(moves, client.Give(item, key))
	}
	return host.Transfer(moves...)
}

func gold(amount int64) *api.Money { return &api.Money{Currency: "gold", Amount: amount} }
