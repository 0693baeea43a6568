package client_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/auth"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/relay"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo"
)

func TestWorkMovesToTheNextNodeWhenOneStops(t *testing.T) {
	first := startNode(t)
	second := servertest.Start(t, servertest.Like(first))
	g := clienttest.Connect(t, first, via(first.Addr, second.Addr))
	alice := g.NewPlayer(0)
	require.NoError(t, first.Stop())
	alice.Currencies[gold] = 5
	requireStoredAsLive(t, g, alice)
}

func TestATransferWhoseAnswerIsLostToAFrozenNodeHappensOnce(t *testing.T) {
	first := startNode(t)
	second, network := servertest.Start(t, servertest.Like(first)), relay.To(t, first.Addr)
	observer := clienttest.Connect(t, second)
	alice, bob := observer.NewCharacter(&api.Data{Currencies: goods{gold: 10}}), observer.NewCharacter(nil)
	g := clienttest.Connect(t, first, via(network.Addr, second.Addr), func(o *client.Options) { o.Timeout = 2 * time.Second })
	payer, payee := g.LogIn(alice), g.LogIn(bob)

	network.DropReplies()
	pay := g.Transfer(client.Pay(payer, payee, gold, 3))
	g.Tick()
	awaitStored(t, observer, bob, goods{gold: 3})
	network.DropAll()
	transferred(g, pay)
	require.Equal(t, goods{gold: 7}, goodsOf(payer))
	requireStoredAsLive(t, g, payee)
}

func TestAnOutagePilesNothingUp(t *testing.T) {
	node := startNode(t)
	network := relay.To(t, node.Addr)
	g := clienttest.Connect(t, node, via(network.Addr), func(o *client.Options) { o.MaxPending = 4 })
	alice := g.NewPlayer(0)
	network.DropAll()
	alice.SetSaveInterval(time.Nanosecond)
	for range 1000 {
		alice.Currencies[gold]++
		for event := range g.Poll() {
			require.Failf(t, "nothing can have been answered", "%+v", event)
		}
	}
	require.Equal(t, 1, g.Pending(), "one round is in flight, and nothing else is kept")
	for range 3 {
		g.Load(alice.Key())
	}
	admitted := g.Load(alice.Key())
	g.Refusal(g.Transfer(client.Burn(alice, gold, 1, "fee")), api.Code_BUSY)

	network.Cut()
	require.Equal(t, goods{gold: 1000}, goodsIn(loaded(g, admitted).Snapshot.Data))
}

func TestCloseNamesTheKeysThatAnOutageLeavesUnsaved(t *testing.T) {
	node := startNode(t)
	network := relay.To(t, node.Addr)
	g := clienttest.Connect(t, node, via(network.Addr))
	alice := g.NewPlayer(0)
	network.DropAll()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	err := g.Close(ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.ErrorContains(t, err, fmt.Sprint(alice.Key()))
}

func TestADatabaseOutageTurnsClaimsAwayAndKeepsSaves(t *testing.T) {
	t.Parallel()
	database := pgtest.Private(t)
	require.NoError(t, repotest.Migrate(database.ConnectionString("postgres")))
	node := servertest.Start(t, shortLease, func(c *config.Config) { c.Persistence.ConnectionString = database.ConnectionString("postgres") })
	g := clienttest.Connect(t, node)
	alice, offline := g.NewPlayer(0), g.NewCharacter(nil)

	require.NoError(t, database.Crash())
	alice.Currencies[gold] = 5
	save := alice.Save()
	clienttest.Next[client.Unreachable](g)
	require.Eventually(t, func() bool {
		response, err := http.Get("http://" + node.Addr + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode != http.StatusOK
	}, clienttest.Patience, 5*time.Millisecond)
	g.Refusal(g.Claim(offline), api.Code_UNAVAILABLE)
	g.Refusal(g.Claim(offline), api.Code_UNAVAILABLE)

	require.NoError(t, database.Restart(t.Context()))
	clienttest.Next[client.Reachable](g)
	saved(g, save)
	require.Equal(t, goods{gold: 5}, goodsIn(g.Stored(alice.Key())))
	g.Stored(offline) // It waits behind the claim that was turned away.
	g.LogIn(offline)
}

func TestRequestsThatFillManyRoundsKeepTheirOrder(t *testing.T) {
	node := startNode(t)
	g := clienttest.Connect(t, node)
	bank := newBank(g, g.NewPlayer(0))
	g.Commit(client.Mint(bank, "0", 1, "relay"))

	// Each transfer spends what the one before it made.
	var tickets []client.Ticket
	ballast := &api.Component{Data: make([]byte, api.MaxComponentSize)}
	for i := range 80 {
		moves := []client.Move{client.Burn(bank, fmt.Sprint(i), 1, "relay"), client.Mint(bank, fmt.Sprint(i+1), 1, "relay")}
		if i%2 == 0 {
			moves = append(moves, client.PutComponent(bank, "ballast", ballast))
		}
		tickets = append(tickets, g.Transfer(moves...))
	}
	for _, ticket := range tickets {
		transferred(g, ticket)
	}
}

func TestARejectedKeyIsNamed(t *testing.T) {
	node := startNode(t, shortLease)
	_, err := client.Connect(patiently(t), client.Options{Addrs: []string{node.Addr}, Key: "nexus_WRONG", Name: "test"})
	require.ErrorIs(t, err, client.ErrKeyRejected)

	var gateway string
	require.NoError(t, node.DB.Transact(t.Context(), func(tx repo.Tx) (err error) {
		_, gateway, err = auth.Issue(tx, "gateway", []auth.Scope{auth.SignOn})
		return err
	}))
	_, err = client.Connect(patiently(t), client.Options{Addrs: []string{node.Addr}, Key: gateway, Name: "test"})
	require.ErrorContains(t, err, `lacks the scope "game"`)

	g := clienttest.Connect(t, node)
	execute(t, node, `UPDATE ops.api_keys SET revoked_at = now()`)
	require.ErrorIs(t, clienttest.Next[client.Unreachable](g).Err, client.ErrKeyRejected)
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, options := range map[string]client.Options{
		"Options.Addrs": {Key: "k", Name: "n"},
		"Options.Key":   {Addrs: []string{"127.0.0.1:1"}, Key: "k\n", Name: "n"},
		"Options.Name":  {Addrs: []string{"127.0.0.1:1"}, Key: "k"},
		"negative":      {Addrs: []string{"127.0.0.1:1"}, Key: "k", Name: "n", SaveInterval: -1},
		"ftp://":        {Addrs: []string{"ftp://127.0.0.1:1"}, Key: "k", Name: "n"},
	} {
		_, err := client.Connect(patiently(t), options)
		require.ErrorContains(t, err, want)
	}
}

func via(addrs ...string) func(*client.Options) {
	return func(o *client.Options) { o.Addrs = addrs }
}
