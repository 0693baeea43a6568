package recipes

import (
	"crypto/rand"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

// NewParty names a party. It exists while anyone is in it.
func NewParty() string { return rand.Text() }

// JoinParty takes a player out of any other party, since a key has one entry of a name.
func JoinParty(player *client.Claim, party string) client.Ticket {
	player.IndexEntries.SetText("party", party)
	return player.Save()
}

// LeaveParty is for a player who is online.
func LeaveParty(player *client.Claim) client.Ticket {
	delete(player.IndexEntries, "party")
	return player.Save()
}

// RemoveFromParty is for a member who is offline. It is refused as CLAIMED for one who is not.
func RemoveFromParty(host *client.Host, member int64) client.Ticket {
	return host.Transfer(client.PutIndexEntry(client.Key(member), "party", nil))
}

// PartyMembers lists a party's members, with the zone and the host of each.
func PartyMembers(host *client.Host, party string) client.Ticket {
	return host.FindKeys(&api.FindKeysRequest{Index: "party", Text: party})
}
