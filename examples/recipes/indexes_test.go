package recipes_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/examples/recipes"
	"github.com/nexus/nexus/internal/testkit/clienttest"
)

func indexedKeys(g *clienttest.Game, ticket client.Ticket) (keys []int64) {
	for _, row := range clienttest.Await[client.IndexRead](g, ticket).Rows {
		keys = append(keys, row.Key)
	}
	return keys
}

func TestAFriendListShowsWhoIsOnlineAndCanBeReadBackwards(t *testing.T) {
	east, west := twoHosts(t)
	alice, bob, offline := east.NewPlayer(0), west.NewPlayer(0), west.NewCharacter(nil)
	recipes.Befriend(alice, bob.Key())
	recipes.Befriend(alice, offline)
	clienttest.Await[client.Released](east, alice.LogOut())
	alice = east.LogIn(alice.Key())

	hosts := map[int64]int64{}
	for _, friend := range clienttest.Await[client.LookedUp](east, recipes.Friends(east.Host, alice)).Summaries {
		hosts[friend.Key] = friend.Host
	}
	require.Equal(t, map[int64]int64{bob.Key(): west.ID(), offline: 0}, hosts)
	require.Equal(t, []int64{alice.Key()}, indexedKeys(west, recipes.WhoLists(west.Host, bob.Key())))

	recipes.Unfriend(alice, bob.Key())
	clienttest.Await[client.Saved](east, alice.Save())
	require.Empty(t, indexedKeys(west, recipes.WhoLists(west.Host, bob.Key())))
}

func TestAPartySpansHostsAndOutlastsALogout(t *testing.T) {
	east, west := twoHosts(t)
	alice, bob, party := east.NewPlayer(0), west.NewPlayer(0), recipes.NewParty()
	clienttest.Await[client.Saved](east, recipes.JoinParty(alice, party))
	clienttest.Await[client.Saved](west, recipes.JoinParty(bob, party))
	east.Refusal(recipes.RemoveFromParty(east.Host, bob.Key()), api.Code_CLAIMED)
	clienttest.Await[client.Released](west, bob.LogOut())
	require.ElementsMatch(t, []int64{alice.Key(), bob.Key()}, indexedKeys(east, recipes.PartyMembers(east.Host, party)))

	transferred(east, recipes.RemoveFromParty(east.Host, bob.Key()))
	clienttest.Await[client.Saved](east, recipes.LeaveParty(alice))
	require.Empty(t, indexedKeys(east, recipes.PartyMembers(east.Host, party)))
}

func TestASeasonEndsWhileItsPlayersAreOnline(t *testing.T) {
	east, west := twoHosts(t)
	const spring, summer recipes.Season = 1, 2
	alice := east.NewPlayer(0)
	guild := west.LogIn(clienttest.Await[client.Created](west, west.CreateGuild("Dawn", west.NewCharacter(nil), "leader")).Key)
	spring.Award(guild, 10)
	clienttest.Await[client.Saved](west, guild.Save())
	spring.Award(alice, 4)
	spring.Award(alice, 6)
	clienttest.Await[client.Saved](east, alice.Save())
	require.Equal(t, []int64{guild.Key(), alice.Key()}, indexedKeys(east, spring.Top(east.Host)))
	rows := clienttest.Await[client.IndexRead](east, spring.Standing(east.Host, alice.Key())).Rows
	require.Equal(t, []string{"Dawn", alice.About.GetCharacter().Name}, []string{rows[0].GuildName, rows[1].Summary.Name})
	require.Equal(t, []int64{2, 10}, []int64{rows[1].Rank, rows[1].GetScore()})

	clienttest.Await[client.Done](west, spring.Forget(west.Host))
	spring.Award(alice, 1)
	summer.Award(alice, 1)
	clienttest.Await[client.Saved](east, alice.Save())
	require.Len(t, east.Stored(alice.Key()).IndexEntries, 1)
	east.Refusal(spring.Top(east.Host), api.Code_INDEX_DROPPED)
	require.Equal(t, []int64{alice.Key()}, indexedKeys(east, summer.Top(east.Host)))
	require.Empty(t, indexedKeys(east, summer.Standing(east.Host, guild.Key())))
}
