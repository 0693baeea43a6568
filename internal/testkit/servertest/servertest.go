// Package servertest runs a real nexus node inside a test. The package's TestMain must call pgtest.Main.
package servertest

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/auth"
	"github.com/nexus/nexus/internal/server"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
)

// A Node is a running server, with a key that has every scope.
type Node struct {
	Addr   string
	Key    string
	Config config.Config
	DB     *repo.DB // a pool of the test's own
	// Stop drains the node and returns what Serve did. The end of the test calls it too.
	Stop func() error
}

// Start runs a node on a new realm that has bystanders, with the default configuration as changed by tune.
// To put a second node on the same database, or restart one, tune it to be Like the first.
func Start(t testing.TB, tune ...func(*config.Config)) *Node {
	t.Helper()
	c := config.Default()
	c.Listen = "127.0.0.1:0"
	for _, change := range tune {
		change(&c)
	}
	if c.Persistence.ConnectionString == "" {
		c.Persistence.ConnectionString = repotest.WithBystanders(t)
	}
	node := &Node{Config: c, DB: repotest.Open(t, c.Persistence.ConnectionString)}
	var err error
	node.Key, err = auth.NewMasterKey(t.Context(), node.DB, "test")
	require.NoError(t, err)

	db, err := repo.OpenRealm(t.Context(), c.Persistence, server.Workers(c))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	s, err := server.New(t.Context(), db, c, log)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", c.Listen)
	require.NoError(t, err)
	node.Addr = listener.Addr().String()

	// It outlives the test's context, so that clients can still close in their cleanups.
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	served := make(chan error, 1)
	go func() { served <- s.Serve(ctx, listener) }()
	node.Stop = sync.OnceValue(func() error {
		cancel()
		return <-served
	})
	t.Cleanup(func() { _ = node.Stop() })
	return node
}

// Alone gives a node an empty realm, for a test of what rightly touches everyone, such as pruning.
func Alone(t testing.TB) func(*config.Config) {
	return func(c *config.Config) { c.Persistence.ConnectionString = repotest.Migrated(t) }
}

// Like gives a node the configuration, and so the database, of another.
func Like(other *Node) func(*config.Config) {
	return func(c *config.Config) { *c = other.Config }
}

// Client returns a connection to the node for the generated service clients.
func (n *Node) Client(t testing.TB) *connect.Client { return Dial(t, n.Addr, n.Key) }

// Dial connects to any node over HTTP/2, until the test ends.
func Dial(t testing.TB, addr, key string, options ...connecthttp.Option) *connect.Client {
	client, hangUp := Connect(addr, key, 0, options...)
	t.Cleanup(hangUp)
	return client
}

// Connect is Dial outside a test. Unless silence is 0, it gives up a connection that is silent for so long.
func Connect(addr, key string, silence time.Duration, options ...connecthttp.Option) (client *connect.Client, hangUp func()) {
	transport := &http.Transport{Protocols: new(http.Protocols), HTTP2: &http.HTTP2Config{SendPingTimeout: silence / 2, PingTimeout: silence / 2}}
	transport.Protocols.SetUnencryptedHTTP2(true)
	options = append([]connecthttp.Option{connecthttp.WithCodecs(&api.Codec{}), connecthttp.WithReadMaxBytes(0)}, options...)
	return connect.NewClient(connecthttp.NewTransport(&http.Client{Transport: bearer{key, transport}}, "http://"+addr, options...)), transport.CloseIdleConnections
}

type bearer struct {
	key  string
	next http.RoundTripper
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+b.key)
	return b.next.RoundTrip(request)
}
