package bench

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// BenchmarkCrowd compares renames, guild changes and plot changes with plain saves, through the Go client.
// Each should reach a quarter of the rate of saves. The node shares this process, and PostgreSQL is durable.
func BenchmarkCrowd(b *testing.B) {
	const characters, atOnce, guildSize = 4000, 1024, 20
	database := pgtest.Private(b).ConnectionString("postgres")
	require.NoError(b, repotest.Migrate(database))
	node := servertest.Start(b, func(c *config.Config) { c.Persistence.ConnectionString = database })
	g, err := newGame(b.Context(), Options{Characters: characters, Items: 5, Hosts: 1}, node.Addr, node.Key)
	require.NoError(b, err)
	defer g.crash()
	accounts, err := register(b.Context(), node.DB, characters)
	require.NoError(b, err)
	require.NoError(b, g.populate(b.Context(), accounts))
	_, err = g.logIn(b.Context())
	require.NoError(b, err)

	// forAll makes count requests, and returns the keys that were created.
	forAll := func(b *testing.B, count int, ask func(i int) client.Ticket) []int64 {
		created := make([]int64, count)
		_, err := g.each(b.Context(), count, atOnce, ask, func(i int, event client.Event) {
			answer, _ := event.(client.Created)
			created[i] = answer.Key
		})
		require.NoError(b, err)
		return created
	}
	host := g.zones[0]
	key := func(i int) int64 { return g.characters[i].key }
	names := 0
	newName := func() string {
		names++
		return fmt.Sprint("Name", names)
	}
	// The first characters found the guilds, and the others come and go.
	const founders, members = characters / guildSize, characters - characters/guildSize
	guilds := forAll(b, founders, func(i int) client.Ticket { return host.CreateGuild(newName(), key(i), "founder") })

	var savesPerSecond float64
	measure := func(name string, requests int, round func(b *testing.B)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				round(b)
			}
			perSecond := float64(b.N*requests) / b.Elapsed().Seconds()
			if name == "save" {
				savesPerSecond = perSecond
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(perSecond, "requests/s")
			if savesPerSecond > 0 {
				b.ReportMetric(100*perSecond/savesPerSecond, "%-of-saves")
			}
		})
	}
	measure("save", characters, func(b *testing.B) {
		forAll(b, characters, func(i int) client.Ticket {
			g.characters[i].change()
			return g.characters[i].claim.Save()
		})
	})
	measure("rename", characters, func(b *testing.B) {
		forAll(b, characters, func(i int) client.Ticket { return host.RenameCharacter(key(i), newName()) })
	})
	measure("guild", 3*members, func(b *testing.B) {
		forAll(b, members, func(i int) client.Ticket { return host.JoinGuild(guilds[i%founders], key(founders+i), "recruit") })
		forAll(b, members, func(i int) client.Ticket { return host.SetRank(guilds[i%founders], key(founders+i), "officer") })
		forAll(b, members, func(i int) client.Ticket { return host.LeaveGuild(guilds[i%founders], key(founders+i)) })
	})
	measure("plot", 3*characters, func(b *testing.B) {
		plots := forAll(b, characters, func(i int) client.Ticket { return host.CreatePlot(newName(), key(i)) })
		forAll(b, characters, func(i int) client.Ticket { return host.GivePlot(plots[i], key(i), key((i+1)%characters)) })
		forAll(b, characters, func(i int) client.Ticket { return host.DeletePlot(plots[i]) })
	})
}
