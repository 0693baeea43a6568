// Package clienttest lets a test play through the real client, one awaited event at a time.
package clienttest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// Patience is how long a test waits for an event before it fails.
const Patience = 20 * time.Second

// A Game is a host that keeps the events which nobody has awaited yet.
type Game struct {
	*client.Host
	Unread []client.Event
	t      testing.TB
}

// Connect adds a host that does not autosave, unless tune says so. The end of the test stops it.
func Connect(t testing.TB, node *servertest.Node, tune ...func(*client.Options)) *Game {
	t.Helper()
	options := client.Options{
		Addrs: []string{node.Addr}, Key: node.Key, Name: "test", SaveInterval: 10_000 * time.Hour, GoodsInterval: 10_000 * time.Hour,
		Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	}
	for _, change := range tune {
		change(&options)
	}
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	defer cancel()
	host, err := client.Connect(ctx, options)
	require.NoError(t, err)
	t.Cleanup(func() { _ = host.Close(t.Context()) }) // That context has ended, so this does not wait.
	return &Game{Host: host, t: t}
}

// Await returns the event for a ticket, which must be an E.
func Await[E client.Event](g *Game, ticket client.Ticket) E {
	g.t.Helper()
	event := g.next(func(event client.Event) bool { return client.TicketOf(event) == ticket })
	answer, ok := event.(E)
	require.True(g.t, ok, "want a %T, and got %T %+v", answer, event, event)
	return answer
}

// Next returns the first unread E.
func Next[E client.Event](g *Game) E {
	g.t.Helper()
	return g.next(func(event client.Event) bool {
		_, ok := event.(E)
		return ok
	}).(E)
}

func (g *Game) next(wanted func(client.Event) bool) client.Event {
	g.t.Helper()
	if i := slices.IndexFunc(g.Unread, wanted); i >= 0 {
		event := g.Unread[i]
		g.Unread = slices.Delete(g.Unread, i, i+1)
		return event
	}
	for timeout := time.After(Patience); ; {
		for event := range g.Poll() {
			if wanted(event) {
				return event
			}
			g.Unread = append(g.Unread, event)
		}
		select {
		case <-g.Ready():
		case <-timeout:
			require.FailNow(g.t, "the event did not come", "unread: %+v", g.Unread)
		}
	}
}

// Tick polls once, which sends what waits unless a round is in flight. It keeps the events.
func (g *Game) Tick() { g.Unread = slices.AppendSeq(g.Unread, g.Poll()) }

// NewCharacter makes a character on an account of its own.
func (g *Game) NewCharacter(start *api.Data) int64 {
	g.t.Helper()
	name := "N" + rand.Text()
	account := Await[client.Created](g, g.CreateAccount(&api.CreateAccountRequest{Username: name})).Key
	return Await[client.Created](g, g.CreateCharacter(account, name, start)).Key
}

// LogIn claims a key.
func (g *Game) LogIn(key int64) *client.Claim {
	g.t.Helper()
	return Await[client.Claimed](g, g.Claim(key)).Claim
}

// NewPlayer makes a character with some gold, and claims it.
func (g *Game) NewPlayer(gold int64) *client.Claim {
	g.t.Helper()
	return g.LogIn(g.NewCharacter(&api.Data{Currencies: map[string]int64{"gold": gold}}))
}

// Stored loads what a key holds.
func (g *Game) Stored(key int64) *api.Data {
	g.t.Helper()
	return Await[client.Loaded](g, g.Load(key)).Snapshot.Data
}

// Commit makes a transfer, which must succeed.
func (g *Game) Commit(moves ...client.Move) client.Transferred {
	g.t.Helper()
	return Await[client.Transferred](g, g.Transfer(moves...))
}

// Refusal awaits a ticket, which must be refused with this code.
func (g *Game) Refusal(ticket client.Ticket, code api.Code) {
	g.t.Helper()
	refusal := Await[client.Refused](g, ticket).Refusal
	require.Equal(g.t, code, refusal.Code, refusal.Error())
}
