// Package nexustest gives a game's test a real nexus, on a real PostgreSQL 18 of its own.
//
//	func TestLootSurvivesALogout(t *testing.T) {
//		nexus := nexustest.Start(t)
//		host := nexus.Connect("zone")
//		host.Claim(nexus.NewCharacter("Alice", nil))
//		// Run the game's loop on host.
//	}
//
// It needs no TestMain, and tests may run in parallel. PostgreSQL is found or installed as for
// `nexus dev`. Whatever goes wrong fails the test, and all is removed when the test ends.
package nexustest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// A Nexus is a node that serves an empty realm on loopback.
type Nexus struct {
	// Addr and Key are for [client.Options]. The key has every scope.
	Addr, Key string

	t    testing.TB
	node *servertest.Node
}

// Start runs a nexus until the test ends, with the default configuration as changed by tune.
// Each call creates a PostgreSQL cluster, so quick subtests do well to share one.
func Start(t testing.TB, tune ...func(*config.Config)) *Nexus {
	t.Helper()
	database := pgtest.Private(t).ConnectionString("postgres")
	require.NoError(t, repotest.Migrate(database))
	node := servertest.Start(t, func(c *config.Config) {
		for _, change := range tune {
			change(c)
		}
		c.Persistence.ConnectionString = database // never a real one, even if tune loads the game's own file
	})
	return &Nexus{Addr: node.Addr, Key: node.Key, t: t, node: node}
}

// Connect registers a host. The end of the test closes it, and fails if a last save is not confirmed.
func (n *Nexus) Connect(name string) *client.Host {
	n.t.Helper()
	host, err := client.Connect(n.t.Context(), client.Options{Addrs: []string{n.Addr}, Key: n.Key, Name: name, Log: n.log()})
	require.NoError(n.t, err)
	n.closeAtEnd(host.Close)
	return host
}

// NewCharacter creates a character on an account of its own, and returns its key. start may be nil.
func (n *Nexus) NewCharacter(name string, start *api.Data) int64 {
	n.t.Helper()
	conn := n.node.Client(n.t)
	account, err := api.NewAccountServiceClient(conn).CreateAccount(n.t.Context(), &api.CreateAccountRequest{Email: rand.Text() + "@example.com"})
	require.NoError(n.t, err)
	created, err := api.NewStateServiceClient(conn).CreateCharacter(n.t.Context(), &api.CreateCharacterRequest{Account: account.Id, Name: name, Data: start})
	require.NoError(n.t, err)
	return created.Key
}

// Stored reads a key as it was last saved.
func (n *Nexus) Stored(key int64) *api.Snapshot {
	n.t.Helper()
	loaded, err := api.NewStateServiceClient(n.node.Client(n.t)).Load(n.t.Context(), &api.LoadRequest{Key: key})
	require.NoError(n.t, err)
	return loaded.Snapshot
}

// Open migrates a game's modules and opens their store, until the test ends.
// It does not start their loops: [entity.Store.Run] does.
func (n *Nexus) Open(modules ...entity.Module) *entity.Store {
	n.t.Helper()
	require.NoError(n.t, entity.Validate(modules...))
	for _, schema := range entity.Schemas(modules...) {
		_, err := schema.Apply(n.node.DB.Gorm(n.t.Context()))
		require.NoError(n.t, err)
	}
	store, err := entity.Open(n.t.Context(), n.node.Config, n.log(), modules...)
	require.NoError(n.t, err)
	n.closeAtEnd(store.Close)
	return store
}

func (n *Nexus) closeAtEnd(drain func(context.Context) error) {
	n.t.Cleanup(func() {
		// The test's own context has ended by now.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(n.t.Context()), n.node.Config.Persistence.DrainTimeout)
		defer cancel()
		require.NoError(n.t, drain(ctx))
	})
}

func (n *Nexus) log() *slog.Logger { return slog.New(slog.NewTextHandler(n.t.Output(), nil)) }
