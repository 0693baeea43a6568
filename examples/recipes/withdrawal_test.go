package recipes_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/examples/recipes"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func richGuild(g *clienttest.Game) int64 {
	guild := clienttest.Await[client.Created](g, g.CreateGuild("Misers", g.NewCharacter(nil), "leader")).Key
	g.Commit(client.Mint(client.Key(guild), "gold", 10_000, "dues"))
	return guild
}

func TestOnlyAnOfficerWithdrawsAndOnlyUpToTheDaysLimit(t *testing.T) {
	east, west := twoHosts(t)
	guild, alice := richGuild(west), east.NewPlayer(0)
	withdraw := func(amount int64, day int) (client.Ticket, error) {
		return recipes.WithdrawGold(east.Host, clienttest.Await[client.Loaded](east, east.Load(guild)).Snapshot, alice, amount, day)
	}
	ask := func(amount int64, day int) client.Ticket {
		ticket, err := withdraw(amount, day)
		require.NoError(t, err)
		return ticket
	}
	east.Refusal(ask(1, 1), api.Code_NOT_A_MEMBER)
	clienttest.Await[client.Done](west, west.JoinGuild(guild, alice.Key(), "recruit"))
	east.Refusal(ask(1, 1), api.Code_WRONG_RANK)
	clienttest.Await[client.Done](west, west.SetRank(guild, alice.Key(), "officer"))
	transferred(east, ask(60, 1))
	_, err := withdraw(41, 1)
	require.ErrorIs(t, err, recipes.ErrOverLimit)
	transferred(east, ask(100, 2))
	require.EqualValues(t, 160, alice.Currencies["gold"])
}

func TestFiftyRacersOnTwoNodesNeverPassAWithdrawalLimit(t *testing.T) {
	t.Parallel()
	first := servertest.Start(t)
	nodes := []*servertest.Node{first, servertest.Start(t, servertest.Like(first))}
	games := make([]*clienttest.Game, 10)
	for i := range games {
		games[i] = clienttest.Connect(t, nodes[i%len(nodes)])
	}
	guild := richGuild(games[0])
	racers := map[*client.Claim]*clienttest.Game{}
	for i := range 50 {
		g := games[i%len(games)]
		officer := g.NewPlayer(0)
		racers[officer] = g
		clienttest.Await[client.Done](g, g.JoinGuild(guild, officer.Key(), "officer"))
	}

	// In each heat all read the same guild, and then all ask at once.
	const share = 30
	for range recipes.DailyLimit / share {
		seen, tickets := map[*client.Claim]*api.Snapshot{}, map[*client.Claim]client.Ticket{}
		for officer, g := range racers {
			seen[officer] = clienttest.Await[client.Loaded](g, g.Load(guild)).Snapshot
		}
		for officer, g := range racers {
			var err error
			tickets[officer], err = recipes.WithdrawGold(g.Host, seen[officer], officer, share, 1)
			require.NoError(t, err)
		}
		for _, g := range games {
			g.Tick()
		}
		winners := 0
		for officer, g := range racers {
			if refused, lost := clienttest.Await[client.Event](g, tickets[officer]).(client.Refused); lost {
				require.Equal(t, api.Code_CONDITION_FAILED, refused.Refusal.Code)
			} else {
				winners++
			}
		}
		require.Equal(t, 1, winners)
	}

	after := clienttest.Await[client.Loaded](games[0], games[0].Load(guild)).Snapshot
	var paid int64
	for officer, g := range racers {
		paid += officer.Currencies["gold"]
		_, err := recipes.WithdrawGold(g.Host, after, officer, share, 1)
		require.ErrorIs(t, err, recipes.ErrOverLimit)
	}
	require.EqualValues(t, 90, paid)
	require.EqualValues(t, 10_000-90, after.Data.Currencies["gold"])
}
