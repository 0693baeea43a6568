package recipes

import (
	"errors"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

// ErrLockedOut says that the raider has had this boss's loot this week.
var ErrLockedOut = errors.New("already looted this week")

// LootBoss gives a raider a boss's loot once a week. The loot and the lockout commit together.
// A second call before the first is answered is refused as CONDITION_FAILED.
func LootBoss(host *client.Host, raider *client.Claim, boss string, week int, loot *api.Item) (client.Ticket, error) {
	lockout := client.Component[int]{Name: "lockout:" + boss}
	until, err := lockout.Get(raider.Components)
	if err != nil {
		return client.Ticket{}, err
	}
	if week < until {
		return client.Ticket{}, ErrLockedOut
	}
	lock, err := lockout.Put(raider, raider.Components, week+1)
	if err != nil {
		return client.Ticket{}, err
	}
	return host.Transfer(lock, client.MintItem(raider, loot, boss)), nil
}
