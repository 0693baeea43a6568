package tests

import (
	"context"
	"crypto/rand"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo"
)

// A stage is a migrated database with an API key, for nodes and game servers to meet on.
type stage struct {
	t        *testing.T
	database string
	key      string
	db       *repo.DB
}

func newStage(t *testing.T, database string) *stage {
	return &stage{t, database, masterKey(t, database), repotest.Open(t, database)}
}

// crowded lets one account play all of a test's characters.
var crowded = env{"NEXUS_CHARACTERS_SLOTS=100000", "NEXUS_CHARACTERS_ONE_ONLINE=false"}

// connect returns a host that ends, unsaved, with the test.
func (s *stage) connect(addrs ...string) *client.Host {
	host, err := client.Connect(s.t.Context(), client.Options{
		Addrs: addrs, Key: s.key, Name: "zone", SaveInterval: time.Hour, Timeout: 2 * time.Second, Log: slog.New(slog.DiscardHandler),
	})
	require.NoError(s.t, err)
	s.t.Cleanup(func() { dropHost(host) })
	return host
}

// dropHost ends a host without waiting for any answer.
func dropHost(host *client.Host) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	_ = host.Close(ctx)
}

// characters creates some on a crowded node, and returns their keys.
func (s *stage) characters(host *client.Host, addr string, count int, start *api.Data) []int64 {
	accounts := api.NewAccountServiceClient(servertest.Dial(s.t, addr, s.key))
	account, err := accounts.CreateAccount(s.t.Context(), &api.CreateAccountRequest{Username: "u" + rand.Text()})
	require.NoError(s.t, err)
	for range count {
		host.CreateCharacter(account.Id, rand.Text(), start)
	}
	var keys []int64
	for _, created := range answers[client.Created](s.t, host) {
		keys = append(keys, created.Key)
	}
	return keys
}

func claimAll(t *testing.T, host *client.Host, keys []int64) (claims []*client.Claim) {
	for _, key := range keys {
		host.Claim(key)
	}
	answers[client.Claimed](t, host)
	for _, key := range keys {
		claims = append(claims, host.Claimed(key))
	}
	return claims
}

// answers polls until nothing is pending, and returns the events of one type. Nothing may be refused.
func answers[E client.Event](t *testing.T, host *client.Host) (events []E) {
	t.Helper()
	for timeout := time.After(patience); host.Pending() > 0; {
		select {
		case <-host.Ready():
		case <-timeout:
			require.FailNow(t, "requests are unanswered", "%d of them", host.Pending())
		}
		for event := range host.Poll() {
			switch event := event.(type) {
			case client.Refused:
				require.NoError(t, event.Refusal)
			case client.Lost:
				require.NoError(t, event.Reason)
			case E:
				events = append(events, event)
			}
		}
	}
	return events
}

// numbers runs a query with one column.
func (s *stage) numbers(query string, args ...any) (column []int64) {
	s.t.Helper()
	require.NoError(s.t, s.db.Gorm(s.t.Context()).Raw(query, args...).Scan(&column).Error)
	return column
}
