package recipes

import (
	"errors"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

// DailyLimit is how much gold may leave a guild's bank in a day.
const DailyLimit = 100

// ErrOverLimit says that a withdrawal would pass DailyLimit.
var ErrOverLimit = errors.New("over the guild's daily limit")

type withdrawals struct {
	Day  int
	Gold int64
}

var withdrawn = client.Component[withdrawals]{Name: "withdrawn"}

// WithdrawGold takes gold for an officer from a guild that the game has loaded. If anyone on any host has
// withdrawn since, it is refused as CONDITION_FAILED: load the guild again, and call it again.
func WithdrawGold(host *client.Host, guild *api.Snapshot, officer *client.Claim, amount int64, day int) (client.Ticket, error) {
	today, err := withdrawn.Get(guild.Data.Components)
	if err != nil {
		return client.Ticket{}, err
	}
	if today.Day < day { // A host whose clock is behind must not start yesterday again.
		today = withdrawals{Day: day}
	}
	if amount > DailyLimit-today.Gold {
		return client.Ticket{}, ErrOverLimit
	}
	today.Gold += amount
	bank := client.Key(guild.Key)
	count, err := withdrawn.Put(bank, guild.Data.Components, today)
	if err != nil {
		return client.Ticket{}, err
	}
	return host.Transfer(client.RequireMember(bank, officer, "leader", "officer"), count, client.Pay(bank, officer, "gold", amount)), nil
}
