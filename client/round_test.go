package client_test

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/relay"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func roundsOf(t *testing.T, node *servertest.Node, g *clienttest.Game) (count int) {
	require.NoError(t, node.DB.Gorm(t.Context()).Raw(`SELECT count FROM realm.cursors WHERE host_id = ?`, g.ID()).Scan(&count).Error)
	return count
}

func TestGoodsThatChangeHandsByFieldsAreStoredAtOneMoment(t *testing.T) {
	node := startNode(t)
	g, observer := clienttest.Connect(t, node), clienttest.Connect(t, node)
	for name, storeBob := range map[string]func(alice, bob *client.Claim) client.Ticket{
		"a save":   func(_, bob *client.Claim) client.Ticket { return bob.Save() },
		"a logout": func(_, bob *client.Claim) client.Ticket { return bob.LogOut() },
		"a transfer": func(_, bob *client.Claim) client.Ticket {
			return g.Transfer(client.Pay(bob, g.NewPlayer(0), gold, 1), client.Mint(bob, gold, 1, "gift"))
		},
	} {
		alice, bob := g.NewPlayer(10), g.NewPlayer(0)
		sword := alice.Items.Create("sword", "")
		saved(g, alice.Save())

		require.NoError(t, alice.Items.Destroy(sword))
		bob.Items.Create("sword", "")
		alice.Currencies[gold], bob.Currencies[gold] = 3, 7
		clienttest.Await[client.Event](g, storeBob(alice, bob))
		require.Equal(t, goods{gold: 7, "sword": 1}, goodsIn(observer.Stored(bob.Key())), name)
		require.Equal(t, goods{gold: 3}, goodsIn(observer.Stored(alice.Key())), name)
	}
}

func TestChangedGoodsDoNotWaitForTheAutosave(t *testing.T) {
	g := clienttest.Connect(t, startNode(t), func(o *client.Options) { o.GoodsInterval = 0 })
	alice := g.NewPlayer(0)
	alice.Currencies[gold] = 5
	require.Same(t, alice, clienttest.Next[client.Saved](g).Claim)
	require.Equal(t, goods{gold: 5}, goodsIn(g.Stored(alice.Key())))
}

func TestTwelvePlayersDropLootOnOneKeyInOneRound(t *testing.T) {
	node := startNode(t)
	g := clienttest.Connect(t, node)
	ground := claimed(g, g.ClaimWorld("ground")).Claim
	var players []*client.Claim
	for range 12 {
		players = append(players, g.NewPlayer(0))
	}
	before := roundsOf(t, node, g)
	var drops []client.Ticket
	for _, player := range players {
		drops = append(drops, g.Transfer(client.Give(player.Items.Create("sword", ""), ground)))
	}
	for _, drop := range drops {
		transferred(g, drop)
	}
	require.Equal(t, before+1, roundsOf(t, node, g))
	require.Equal(t, goods{"sword": 12}, goodsOf(ground))
	requireStoredAsLive(t, g, ground)
}

func TestWhatAPurchaseLeadsToIsSavedByALogoutThatWasAlreadyAskedFor(t *testing.T) {
	g := startGame(t)
	alice := g.NewPlayer(10)
	purchase, logout := g.Transfer(client.Burn(alice, gold, 4, "riding lessons")), alice.LogOut()
	transferred(g, purchase)
	alice.State.Progress.Level = 2
	released(g, logout)

	stored := g.Stored(alice.Key())
	require.Equal(t, goods{gold: 6}, goodsIn(stored))
	require.EqualValues(t, 2, stored.State.Progress.Level)
}

func TestMoreThanOneMessageHoldsIsSavedAfterAnOutage(t *testing.T) {
	node := startNode(t)
	network := relay.To(t, node.Addr)
	g := clienttest.Connect(t, node, via(network.Addr))
	world := claimed(g, g.ClaimWorld("terrain")).Claim
	network.DropAll()
	world.Currencies[gold] = 1
	world.Save()
	for i := range 20 {
		g.Tick()
		world.Components[fmt.Sprint("chunk", i)] = &api.Component{Data: bytes.Repeat([]byte{byte(i)}, api.MaxComponentSize)}
	}
	network.Cut()
	saved(g, world.Save())

	stored := g.Stored(world.Key()).Components
	require.Len(t, stored, 20)
	for name, component := range world.Components {
		require.Equal(t, api.RevisionOf(component), stored[name].GetRevision(), name)
	}
}

func TestAGameThatHangsLetsItsPlayersGo(t *testing.T) {
	node := startNode(t, shortLease)
	hung, other := clienttest.Connect(t, node), clienttest.Connect(t, node)
	alice, bob := hung.NewPlayer(10), hung.NewPlayer(0)
	for ctx := patiently(t); other.Claimed(alice.Key()) == nil; time.Sleep(50 * time.Millisecond) {
		require.NoError(t, ctx.Err())
		clienttest.Await[client.Event](other, other.Claim(alice.Key()))
	}

	// It wakes up, and hands over gold that the other host has too.
	alice.Currencies[gold], bob.Currencies[gold] = 0, 10
	hung.Refusal(bob.Save(), api.Code_HOST_ENDED)
	clienttest.Next[client.Registered](hung)
	require.Equal(t, goods{}, goodsIn(other.Stored(bob.Key())))
	require.False(t, bob.Held())
}

func TestLootThatCanNoLongerBeStoredIsReported(t *testing.T) {
	node := startNode(t)
	g, next := clienttest.Connect(t, node), clienttest.Connect(t, node)
	alice, bob := g.NewPlayer(0), g.NewPlayer(0)
	ore := stack(alice, "ore", "", 5)
	g.Commit(client.Give(ore, bob))
	ore.Count += 2
	require.Same(t, ore, clienttest.Next[client.Unsaved](g).Item)

	handOff := alice.HandOff(next.ID(), 0)
	g.Tick()
	alice.Currencies[gold] = 7
	released(g, handOff)
	late := clienttest.Next[client.Unsaved](g)
	require.Same(t, alice, late.Claim)
	require.Equal(t, goods{gold: 7}, goodsIn(late.Changes))
}

func TestWhatIsTakenApartAfterAbandonIsNotSaved(t *testing.T) {
	g := startGame(t)
	alice := g.NewPlayer(100)
	alice.Currencies[gold] = 90
	save, abandon := alice.Save(), alice.Abandon()
	require.True(t, alice.Leaving())
	clear(alice.Currencies)
	saved(g, save)
	released(g, abandon)
	require.Equal(t, goods{gold: 90}, goodsIn(g.Stored(alice.Key())))
}

func TestGoodsTakenFromAClaimJustBeforeItsLostEventAreNotStoredTwice(t *testing.T) {
	node := startNode(t)
	g := clienttest.Connect(t, node)
	alice, bob := g.NewPlayer(100), g.NewPlayer(0)
	execute(t, node, fmt.Sprintf(`WITH taken AS (UPDATE realm.keys SET host_id = 0, online_account = NULL WHERE id = %d RETURNING OLD.host_id, id, epoch)
		INSERT INTO realm.lapsed_claims TABLE taken`, alice.Key()))

	load := g.Load(bob.Key())
	g.Transfer(client.Mint(alice, gold, 1, "gift"))
	loaded(g, load)
	alice.Currencies[gold], bob.Currencies[gold] = 0, 100
	g.Refusal(bob.Save(), api.Code_HOST_ENDED)
	require.Equal(t, goods{}, goodsIn(g.Stored(bob.Key())))
}

func TestALoopThatAlwaysBreaksStillSaves(t *testing.T) {
	node := startNode(t)
	g, observer := clienttest.Connect(t, node), clienttest.Connect(t, node)
	alice := g.NewPlayer(0)
	alice.Currencies[gold] = 5
	alice.Save()
	for range 2 {
		g.Refusal(g.Transfer(client.Burn(alice, gold, 6, "too much")), api.Code_NOT_ENOUGH)
	}
	awaitStored(t, observer, alice.Key(), goods{gold: 5})
}

func TestAProxyThatForbidsAResendEndsNothing(t *testing.T) {
	node := startNode(t)
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: node.Addr})
	forward.ErrorLog = log.New(io.Discard, "", 0)
	statuses := make(chan int, 2)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != api.StateServiceSyncProcedure || len(statuses) == 0 {
			forward.ServeHTTP(w, r)
			return
		}
		forward.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(<-statuses)
	}))
	t.Cleanup(proxy.Close)
	g := clienttest.Connect(t, node, via(proxy.URL))
	alice, bob := g.NewPlayer(100), g.NewPlayer(0)

	statuses <- http.StatusBadGateway
	statuses <- http.StatusForbidden
	g.Commit(client.Pay(alice, bob, gold, 40))
	require.Equal(t, goods{gold: 60}, goodsIn(g.Stored(alice.Key())))
}
