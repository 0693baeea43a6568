package bench

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// BenchmarkMessages has one host whisper to another's players through two nodes, while both save each player ten times a second.
// One iteration is a second. The receiver polls when it is ready, or else 20 times a second. PostgreSQL is durable.
func BenchmarkMessages(b *testing.B) {
	for _, load := range []struct {
		rate int
		tick time.Duration
	}{{0, 0}, {10_000, 0}, {10_000, 50 * time.Millisecond}} {
		b.Run(fmt.Sprintf("rate=%d/tick=%s", load.rate, load.tick), func(b *testing.B) {
			database := pgtest.Private(b).ConnectionString("postgres")
			require.NoError(b, repotest.Migrate(database))
			node := servertest.Start(b, func(c *config.Config) { c.Persistence.ConnectionString = database })
			sender, receiver := newChatter(b, node), newChatter(b, servertest.Start(b, servertest.Like(node)))
			began, sent := time.Now(), 0
			for b.Loop() {
				var both sync.WaitGroup
				end := time.Now().Add(time.Second)
				both.Go(func() { receiver.play(b, began, end, load.tick, func() {}) })
				sender.play(b, began, end, 10*time.Millisecond, func() {
					for now := time.Since(began); sent < int(now.Seconds()*float64(load.rate)); sent++ {
						to := receiver.players[sent%len(receiver.players)].Key()
						sender.SendMessage(client.Message{To: to, Data: binary.BigEndian.AppendUint64(make([]byte, 92, 100), uint64(now))})
					}
				})
				both.Wait()
			}
			saves := slices.Concat(sender.saves, receiver.saves)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(receiver.delays))/b.Elapsed().Seconds(), "messages/s")
			b.ReportMetric(p99Milliseconds(receiver.delays), "message-p99-ms")
			b.ReportMetric(float64(len(saves))/b.Elapsed().Seconds(), "saves/s")
			b.ReportMetric(p99Milliseconds(saves), "save-p99-ms")
		})
	}
}

type chatter struct {
	*clienttest.Game
	players       []*client.Claim
	asked         int
	delays, saves []time.Duration
}

func newChatter(b *testing.B, node *servertest.Node) *chatter {
	c := &chatter{Game: clienttest.Connect(b, node)}
	for range 100 {
		c.players = append(c.players, c.NewPlayer(0))
	}
	return c
}

func (c *chatter) play(b *testing.B, began, end time.Time, tick time.Duration, speak func()) {
	ticks, ready := time.Tick(max(tick, 10*time.Millisecond)), c.Ready()
	if tick != 0 {
		ready = nil
	}
	for time.Now().Before(end) {
		speak()
		for ; c.asked < int(time.Since(began).Seconds()*10*float64(len(c.players))); c.asked++ {
			player := c.players[c.asked%len(c.players)]
			player.Currencies["gold"]++
			player.Save()
		}
		for event := range c.Poll() {
			switch e := event.(type) {
			case client.Received:
				c.delays = append(c.delays, time.Since(began)-time.Duration(binary.BigEndian.Uint64(e.Data[92:])))
			case client.Saved:
				c.saves = append(c.saves, e.Took)
			case client.Refused:
				assert.Fail(b, e.Refusal.Error())
				return
			}
		}
		select {
		case <-ticks:
		case <-ready:
		}
	}
}

func p99Milliseconds(times []time.Duration) float64 {
	if len(times) == 0 {
		return 0
	}
	slices.Sort(times)
	return times[len(times)*99/100].Seconds() * 1000
}
