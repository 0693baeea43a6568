package client_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
)

// intervene acts on a claim as an operator would.
func intervene(t *testing.T, node *servertest.Node, key int64, act func(*rules.Workspace)) {
	t.Helper()
	store := realm.NewForCommand(node.DB, node.Config)
	require.NoError(t, node.DB.Transact(t.Context(), func(tx repo.Tx) error {
		return store.Within(tx, func(u *rules.Workspace) error {
			if u.Key(key) != nil {
				act(u)
			}
			return nil
		})
	}))
}

func TestAQuickRelogGetsTheLastSave(t *testing.T) {
	g := startGame(t)
	alice := g.NewPlayer(0)
	alice.Save()
	alice.Currencies[gold] = 7
	alice.LogOut()
	late := alice.Save()
	require.Equal(t, goods{gold: 7}, goodsOf(g.LogIn(alice.Key())))
	g.Refusal(late, api.Code_CLAIM_LOST)
	g.Refusal(g.Claim(alice.Key()), api.Code_CLAIMED)
	require.True(t, g.Claimed(alice.Key()).Held())
}

func TestCancelledClaimsAreReleasedAndCancelledLoadsAreSilent(t *testing.T) {
	g := startGame(t)
	key := g.NewCharacter(nil)
	require.True(t, g.Load(key).Cancel())
	require.True(t, g.Claim(key).Cancel())
	require.True(t, g.Load(key).Cancel())

	ticket := g.Claim(key)
	alice := claimed(g, ticket).Claim
	require.False(t, ticket.Cancel())
	save := alice.Save()
	require.False(t, save.Cancel())
	saved(g, save)
	require.NoError(t, g.Close(patiently(t)))
	require.Empty(t, g.Unread)
}

func TestAHandoffReservesTheKeyForItsTarget(t *testing.T) {
	node := startNode(t)
	east, west := clienttest.Connect(t, node), clienttest.Connect(t, node)
	alice := east.NewPlayer(0)
	alice.State.Position.Zone = "west"
	released(east, alice.HandOff(west.ID(), 0))
	east.Refusal(east.Claim(alice.Key()), api.Code_RESERVED)
	require.Equal(t, "west", west.LogIn(alice.Key()).State.Position.Zone)
}

func TestKicksAndEvictionsBecomeEvents(t *testing.T) {
	node := startNode(t, shortLease)
	g := clienttest.Connect(t, node)
	alice := g.NewPlayer(0)
	intervene(t, node, alice.Key(), func(u *rules.Workspace) { u.Kick(alice.Key(), "language") })
	require.Equal(t, client.Kicked{Claim: alice, Reason: "language"}, clienttest.Next[client.Kicked](g))

	intervene(t, node, alice.Key(), func(u *rules.Workspace) { u.Evict(alice.Key(), "stayed") })
	require.Same(t, alice, clienttest.Next[client.Lost](g).Claim)
	require.Nil(t, g.Claimed(alice.Key()))
}

func TestALostPartnerCostsATransferOnlyItsOwnClaim(t *testing.T) {
	node := startNode(t)
	g := clienttest.Connect(t, node)
	alice, bob := g.NewPlayer(10), g.NewPlayer(0)
	intervene(t, node, bob.Key(), func(u *rules.Workspace) { u.Evict(bob.Key(), "banned") })
	first, second := g.Transfer(client.Pay(alice, bob, gold, 4)), g.Transfer(client.Pay(alice, bob, gold, 6))
	g.Refusal(first, api.Code_CLAIM_LOST)
	g.Refusal(second, api.Code_CLAIM_LOST)

	require.Same(t, bob, clienttest.Next[client.Lost](g).Claim)
	require.Equal(t, goods{gold: 10}, goodsOf(alice))
	requireStoredAsLive(t, g, alice)
}

func TestAnEndedHostLosesItsClaimsAndRegistersAnew(t *testing.T) {
	node := startNode(t, shortLease)
	g := clienttest.Connect(t, node)
	alice, old := g.NewPlayer(3), g.ID()
	_, err := api.NewHostServiceClient(node.Client(t)).EndHost(t.Context(), &api.EndHostRequest{Host: old})
	require.NoError(t, err)

	require.Equal(t, api.Code_HOST_ENDED, clienttest.Next[client.Lost](g).Reason.Code)
	require.NotEqual(t, old, clienttest.Next[client.Registered](g).Host)
	alice = g.LogIn(alice.Key())
	alice.Items.Create("sword", "")
	requireStoredAsLive(t, g, alice)
}

func TestAClaimThatArrivesAfterItsHostHasEndedIsNotPlayed(t *testing.T) {
	node := startNode(t, shortLease)
	g := clienttest.Connect(t, node)
	bob := g.NewCharacter(nil)
	g.NewPlayer(0)
	// The claim is decided and then held back, and with no ids to be had the host cannot register anew.
	execute(t, node, `CREATE TABLE realm.gate AS SELECT true AS shut`)
	execute(t, node, `CREATE FUNCTION realm.wait_at_gate() RETURNS trigger LANGUAGE plpgsql AS
		'BEGIN WHILE EXISTS (TABLE realm.gate) LOOP PERFORM pg_sleep(0.01); END LOOP; RETURN NULL; END'`)
	execute(t, node, `CREATE TRIGGER wait AFTER UPDATE ON realm.cursors EXECUTE FUNCTION realm.wait_at_gate()`)
	execute(t, node, `ALTER TABLE realm.counters ADD CONSTRAINT no_ids CHECK (name <> 'next_id') NOT VALID`)
	late := g.Claim(bob)
	g.Tick()
	require.Eventually(t, func() bool {
		const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'`
		return node.DB.Gorm(t.Context()).Exec(waiting).RowsAffected > 0
	}, clienttest.Patience, 5*time.Millisecond)
	execute(t, node, `UPDATE realm.hosts SET ended = true`)
	clienttest.Next[client.Lost](g)

	execute(t, node, `DELETE FROM realm.gate`)
	g.Refusal(late, api.Code_HOST_ENDED)
	execute(t, node, `ALTER TABLE realm.counters DROP CONSTRAINT no_ids`)
	clienttest.Next[client.Registered](g)
	g.LogIn(bob)
}

func TestCloseSavesAClaimWhoseHandoffIsRefused(t *testing.T) {
	node := startNode(t)
	g := clienttest.Connect(t, node)
	alice := g.NewPlayer(0)
	alice.Currencies[gold] = 7
	toNowhere := alice.HandOff(1, 0)
	require.NoError(t, g.Close(patiently(t)))
	g.Refusal(toNowhere, api.Code_NOT_FOUND)
	require.Equal(t, goods{gold: 7}, goodsIn(clienttest.Connect(t, node).Stored(alice.Key())))
}

func TestCloseSavesEveryoneAndNamesThoseItCannot(t *testing.T) {
	node := startNode(t)
	g, next := clienttest.Connect(t, node), clienttest.Connect(t, node)
	alice, bob, broken, arriving := g.NewPlayer(10), g.NewPlayer(0), g.NewPlayer(0), g.NewCharacter(nil)
	trade := g.Transfer(client.Pay(alice, bob, gold, 4))
	bob.Currencies[gold]++
	broken.State.Position.X = math.Inf(1)
	g.Claim(arriving)

	var unsaved *client.UnsavedError
	require.ErrorAs(t, g.Close(patiently(t)), &unsaved)
	require.Equal(t, []int64{broken.Key()}, unsaved.Keys)
	require.ErrorContains(t, unsaved, "position.x")
	transferred(g, trade)
	g.Refusal(g.Load(alice.Key()), api.Code_HOST_ENDED)

	require.Equal(t, goods{gold: 5}, goodsOf(next.LogIn(bob.Key())))
	next.LogIn(broken.Key())
	next.LogIn(arriving)
}

func TestCharactersGuildsAndPlotsAreManagedByTicket(t *testing.T) {
	g := startGame(t)
	account := created(g, g.CreateAccount(&api.CreateAccountRequest{Username: "alice"})).Key
	alice, spare := created(g, g.CreateCharacter(account, "Alice", nil)).Key, created(g, g.CreateCharacter(account, "Spare", nil)).Key
	g.Refusal(g.RenameCharacter(spare, "ALICE"), api.Code_NAME_TAKEN)
	done(g, g.RenameCharacter(alice, "Alicia"))

	guild := created(g, g.CreateGuild("Tanners", alice, "founder")).Key
	done(g, g.JoinGuild(guild, spare, "novice"))
	done(g, g.SetRank(guild, spare, "master"))
	hall := g.LogIn(guild)
	require.Equal(t, map[int64]string{alice: "founder", spare: "master"}, hall.About.GetGuild().Members)
	hall.Items.Create("banner", "")
	released(g, hall.LogOut())

	plot := created(g, g.CreatePlot("1 Quay", guild)).Key
	done(g, g.GivePlot(plot, guild, alice))
	require.Equal(t, plot, listed(g, g.ListPlots(&api.ListPlotsRequest{Owner: alice})).List[0].Key)
	done(g, g.DeletePlot(plot))
	done(g, g.LeaveGuild(guild, spare))
	done(g, g.DisbandGuild(guild, alice))
	require.Equal(t, goods{"banner": 1}, goodsIn(listed(g, g.ListParcels(&api.ListParcelsRequest{Recipient: alice})).List[0].Data))

	done(g, g.DeleteCharacter(spare))
	characters := listed(g, g.ListCharacters(account)).List
	require.Len(t, characters, 1)
	require.Equal(t, "Alicia", characters[0].GetCharacter().Name)
}
