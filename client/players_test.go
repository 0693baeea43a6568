package client_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func TestAGuildsRosterSaysWhoIsOnlineAndAnEditIsNoLogin(t *testing.T) {
	t.Parallel()
	g := clienttest.Connect(t, servertest.Start(t), func(o *client.Options) { o.Address = "zone-7:7777" })
	alice, bob, carol := g.NewPlayer(0), g.NewPlayer(0), g.NewCharacter(nil)
	guild := clienttest.Await[client.Created](g, g.CreateGuild("Owl's", alice.Key(), "chief")).Key
	clienttest.Await[client.Done](g, g.JoinGuild(guild, bob.Key(), "scout"))
	clienttest.Await[client.Done](g, g.JoinGuild(guild, carol, "scout"))
	roster := func() []*api.Summary {
		return clienttest.Await[client.LookedUp](g, g.ListRoster(&api.ListRosterRequest{Guild: guild})).Summaries
	}
	playing := roster()[1].LastOnline.AsTime()
	clienttest.Await[client.Released](g, bob.LogOut())
	before := roster()
	require.True(t, before[1].LastOnline.AsTime().After(playing), "it is the time of the logout, not the login")
	require.WithinDuration(t, playing, before[1].LastOnline.AsTime(), time.Minute)

	for _, key := range []int64{bob.Key(), carol} {
		require.True(t, clienttest.Await[client.Claimed](g, g.ClaimToEdit(key)).Claim.ForEdit())
	}
	found := clienttest.Await[client.FoundGuild](g, g.FindGuild(&api.FindGuildRequest{Name: "OWL’S"})).Guild
	require.True(t, found.EqualVT(&api.FoundGuild{Key: guild, Name: "Owl's", Members: 3, Online: 1}), found)
	online := clienttest.Await[client.ListedOnline](g, g.ListOnline(nil))
	require.Len(t, online.Summaries, 1)
	require.Equal(t, []int64{1, alice.Key(), g.ID()}, []int64{int64(online.Count), online.Summaries[0].Key, online.Summaries[0].Host})
	require.Equal(t, []string{"Owl's", "chief"}, []string{online.Summaries[0].GuildName, online.Summaries[0].GuildRank})
	require.True(t, before[1].EqualVT(roster()[1]))

	clienttest.Await[client.Released](g, g.Claimed(bob.Key()).LogOut())
	clienttest.Await[client.Released](g, g.Claimed(carol).LogOut())
	require.True(t, before[1].EqualVT(roster()[1]))
	require.Nil(t, roster()[2].LastOnline)
	require.False(t, g.LogIn(carol).ForEdit())
	require.Equal(t, g.ID(), roster()[2].Host)

	hosts := clienttest.Await[client.ListedHosts](g, g.ListLiveHosts(nil)).Hosts
	require.Len(t, hosts, 1)
	require.Equal(t, "zone-7:7777", hosts[0].Address)
	g.Refusal(g.LookUp([]string{"\xff"}), api.Code_INVALID)
}

func TestASelectionScreenGetsWornItemsAndChosenComponents(t *testing.T) {
	g := startGame(t)
	alice := g.NewPlayer(0)
	for _, slot := range []string{"worn/head", "hand", "bag", ""} {
		alice.Items.Create("thing", slot)
	}
	alice.Components.SetBytes("title", 1, []byte("the Bold"))
	alice.Components.SetBytes("quests", 1, []byte("many"))
	clienttest.Await[client.Saved](g, alice.Save())

	account := alice.About.GetCharacter().Account
	plain := g.ListCharacters(account)
	byName := g.ListCharactersWith(&api.ListCharactersRequest{Account: account, Slots: []string{"hand"}})
	both := g.ListCharactersWith(&api.ListCharactersRequest{Account: account, Slots: []string{"hand"}, SlotPrefix: "worn/", Components: []string{"title"}})
	shown := func(ticket client.Ticket) (names []string) {
		data := clienttest.Await[client.Listed](g, ticket).List[0].Data
		for _, item := range data.Items {
			names = append(names, item.Slot)
		}
		for _, component := range data.Components {
			names = append(names, string(component.Data))
		}
		return names
	}
	require.Empty(t, shown(plain))
	require.Equal(t, []string{"hand"}, shown(byName))
	require.ElementsMatch(t, []string{"hand", "worn/head", "the Bold"}, shown(both))
	g.Refusal(g.ListCharactersWith(&api.ListCharactersRequest{Account: account, Slots: make([]string, api.MaxListedSlots+1)}), api.Code_TOO_LARGE)
}

func TestWorldKeysAreLoadedListedAndDeletedByName(t *testing.T) {
	g := startGame(t)
	for _, name := range []string{"ground:b", "ground:a", "groundhog", "Ground:c"} {
		world := clienttest.Await[client.Claimed](g, g.ClaimWorld(name)).Claim
		world.Items.Create("stone", "")
		world.Components.SetBytes("weather", 1, []byte("rain"))
		g.Refusal(g.DeleteWorld(name), api.Code_CLAIMED)
		clienttest.Await[client.Released](g, world.LogOut())
	}
	list := func(after string, limit int32) (names []string) {
		for _, world := range clienttest.Await[client.ListedWorlds](g, g.ListWorldKeys(&api.ListWorldKeysRequest{Prefix: "ground:", After: after, Limit: limit})).Worlds {
			require.Equal(t, api.WorldKey(world.Name), world.Key)
			names = append(names, world.Name)
		}
		return names
	}
	require.Equal(t, []string{"ground:a"}, list("", 1))
	require.Equal(t, []string{"ground:b"}, list("ground:a", 0))
	require.Len(t, clienttest.Await[client.Loaded](g, g.LoadWorld("ground:a")).Snapshot.Data.Items, 1)

	clienttest.Await[client.Done](g, g.DeleteWorld("ground:a"))
	g.Refusal(g.LoadWorld("ground:a"), api.Code_NOT_FOUND)
	require.Equal(t, []string{"ground:b"}, list("", 0))

	deleted, claimed := g.DeleteWorld("ground:b"), g.ClaimWorld("ground:b") // in one round
	clienttest.Await[client.Done](g, deleted)
	require.Empty(t, clienttest.Await[client.Claimed](g, claimed).Claim.Components)
	require.Empty(t, g.Stored(api.WorldKey("ground:b")).Items)
}
