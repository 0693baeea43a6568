package client_test

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const gold = "gold"

var (
	claimed     = clienttest.Await[client.Claimed]
	created     = clienttest.Await[client.Created]
	done        = clienttest.Await[client.Done]
	listed      = clienttest.Await[client.Listed]
	loaded      = clienttest.Await[client.Loaded]
	released    = clienttest.Await[client.Released]
	saved       = clienttest.Await[client.Saved]
	transferred = clienttest.Await[client.Transferred]
)

func startNode(t *testing.T, tune ...func(*config.Config)) *servertest.Node {
	t.Parallel()
	return servertest.Start(t, tune...)
}

func startGame(t *testing.T) *clienttest.Game {
	return clienttest.Connect(t, startNode(t))
}

func shortLease(c *config.Config) { c.Hosts.Lease = 1500 * time.Millisecond }

func patiently(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), clienttest.Patience)
	t.Cleanup(cancel)
	return ctx
}

func execute(t *testing.T, node *servertest.Node, sql string) {
	t.Helper()
	require.NoError(t, node.DB.Gorm(t.Context()).Exec(sql).Error)
}

func stack(c *client.Claim, definition, slot string, count int64) *client.Item {
	item := c.Items.Create(definition, slot)
	item.Count = count
	return item
}

// goods are amounts of currencies and of item definitions, without zeros.
type goods map[string]int64

func (g goods) add(other goods, sign int64) goods {
	for name, amount := range other {
		if g[name] += sign * amount; g[name] == 0 {
			delete(g, name)
		}
	}
	return g
}

func goodsIn(data *api.Data) goods {
	all := goods{}.add(data.GetCurrencies(), 1)
	for _, item := range data.GetItems() {
		all[item.Definition] += item.Count
	}
	return all
}

func goodsOf(c *client.Claim) goods {
	all := goods{}.add(c.Currencies, 1)
	for item := range c.Items.All() {
		all[item.Definition] += item.Count
	}
	return all
}

// requireStoredAsLive saves a claim, and compares its balances and every item with what is stored.
func requireStoredAsLive(t *testing.T, g *clienttest.Game, c *client.Claim) {
	t.Helper()
	saved(g, c.Save())
	stored := g.Stored(c.Key())
	require.Equal(t, goodsOf(c), goodsIn(stored))
	require.Len(t, stored.GetItems(), len(slices.Collect(c.Items.All())))
	for _, want := range stored.GetItems() {
		item := c.Items.Get(want.Id)
		require.NotNil(t, item)
		got := &api.Item{
			Id: item.ID(), Slot: item.Slot(), Definition: item.Definition, Count: item.Count,
			Durability: item.Durability, Properties: []byte(item.Properties), Placement: item.Placement,
		}
		if container := item.Container(); container != nil {
			got.Parent = container.ID()
		}
		require.True(t, want.EqualVT(got), "stored %v, and live %v", want, got)
	}
}

func namesIn[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
