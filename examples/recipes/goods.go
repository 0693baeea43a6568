package recipes

import (
	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

// Craft makes a sword of three ore, and reports whether there was enough. It changes plain fields,
// so the player has the sword at once. A crash keeps both changes or neither.
func Craft(smith *client.Claim, ore *client.Item) bool {
	if ore.Holder() != smith || ore.Definition != "ore" || ore.Count < 3 {
		return false
	}
	ore.Count -= 3
	smith.Items.Create("sword", "")
	return true
}

// BuyFromVendor is a transfer, so that the ledger shows it. A buyer who cannot pay is refused as NOT_ENOUGH.
func BuyFromVendor(host *client.Host, buyer *client.Claim, definition string, price int64) client.Ticket {
	return host.Transfer(
		client.Burn(buyer, "gold", price, "vendor"),
		client.MintItem(buyer, &api.Item{Definition: definition, Count: 1}, "vendor"),
	)
}

// Drop puts an item on the ground, which is a world key that the host has claimed.
func Drop(host *client.Host, item *client.Item, ground *client.Claim, at *api.Placement) client.Ticket {
	return host.Transfer(client.Give(item, client.Place{Party: ground, Placement: at}))
}

// PickUp takes an item from the ground. Of two players who reach for it, the second is refused.
func PickUp(host *client.Host, item *client.Item, by *client.Claim) client.Ticket {
	return host.Transfer(client.Give(item, by))
}
