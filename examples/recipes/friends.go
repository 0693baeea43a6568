package recipes

import (
	"strconv"
	"strings"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

const friendEntry = "friends" + api.IndexSuffix

func keyText(key int64) string { return strconv.FormatInt(key, 10) }

// Befriend puts a character on a player's list, as one entry of the index "friends".
func Befriend(player *client.Claim, friend int64) {
	player.IndexEntries.SetText(friendEntry+keyText(friend), keyText(friend))
}

// Unfriend takes a character off the list.
func Unfriend(player *client.Claim, friend int64) {
	delete(player.IndexEntries, friendEntry+keyText(friend))
}

// Friends looks up those on a player's list. One who is online has a Host.
func Friends(host *client.Host, player *client.Claim) client.Ticket {
	var keys []int64
	for name, entry := range player.IndexEntries {
		if key, err := strconv.ParseInt(entry.Text, 10, 64); err == nil && strings.HasPrefix(name, friendEntry) {
			keys = append(keys, key)
		}
	}
	return host.LookUp(nil, keys...)
}

// WhoLists finds those who have a character on their list, such as to tell them of its login.
func WhoLists(host *client.Host, character int64) client.Ticket {
	return host.FindKeys(&api.FindKeysRequest{Index: "friends", Text: keyText(character), Limit: api.MaxPageSize})
}
