package client

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

// A crowd is a host of characters with 60 items each, whose node is done with all at once.
type crowd struct {
	host   *Host
	link   *fakeLink
	claims []*Claim
}

func newCrowd(t testing.TB, characters int) crowd {
	data := &api.Data{State: &api.State{}, Currencies: map[string]int64{"gold": 1}}
	data.State.Fill()
	for i := range 60 {
		data.Items = append(data.Items, &api.Item{Id: int64(i + 1), Slot: fmt.Sprint(i), Definition: "sword", Count: 1})
	}
	for i := range 6 {
		data.State.SkillGroups[fmt.Sprint("skill", i)] = &api.SkillGroup{Xp: 1}
		data.State.Pets[fmt.Sprint("pet", i%2)] = &api.Pet{Name: "p"}
	}
	held := make([]*api.Snapshot, characters)
	for i := range held {
		held[i] = &api.Snapshot{Key: api.FirstRealmID + int64(i), About: &api.Snapshot_Character{Character: &api.Character{}}, Data: data}
	}
	h, link := hostHolding(t, Options{}, held)
	return crowd{h, link, h.sortedClaims()}
}

// commit replies to the round in flight, if there is one, and counts its saves.
func (c crowd) commit() (saves int) {
	for _, round := range takeAll(&c.link.rounds) {
		saves += len(round.Saves)
		c.link.deliver(func() { c.host.synced(&api.SyncResponse{}) })
	}
	return saves
}

func walk(c *Claim) {
	c.State.Position.X++
	c.State.Progress.Xp++
}

func loot(c *Claim) {
	c.Currencies["gold"]++
	items := c.Items.list[rand.N(57):]
	items[0].Count++
	items[1].Durability++
	items[2].Durability++
}

func TestAutosavesAreSpreadOverTheIntervalEvenAfterAStall(t *testing.T) {
	crowd := newCrowd(t, 1000)
	for _, pause := range []time.Duration{time.Second, time.Minute, time.Second} {
		for _, c := range crowd.claims {
			walk(c)
		}
		crowd.link.clock += pause
		pollAll(crowd.host)
		require.InDelta(t, min(1000, 100*pause.Seconds()), crowd.commit(), 10)
	}
}

func TestALoopThatBreaksEarlyIsWokenForEveryEvent(t *testing.T) {
	crowd := newCrowd(t, 3)
	var asked, answered []Ticket
	for _, c := range crowd.claims {
		asked = append(asked, c.Save())
	}
	pollAll(crowd.host)
	crowd.commit()
	for range asked {
		for event := range crowd.host.Poll() {
			answered = append(answered, TicketOf(event))
			break
		}
		require.Zero(t, crowd.link.alarm)
	}
	require.True(t, slices.Equal(asked, answered))
}

func TestALoopWithNoTickIsWokenInTimeToSaveGoods(t *testing.T) {
	crowd := newCrowd(t, 1)
	loot(crowd.claims[0])
	for pollAll(crowd.host); crowd.commit() == 0; pollAll(crowd.host) {
		require.Greater(t, crowd.link.alarm, crowd.link.clock)
		require.LessOrEqual(t, crowd.link.alarm, time.Second)
		crowd.link.clock = crowd.link.alarm
	}
}

func TestABusyHostSavesGoodsSoonerUnlessTheSameOnesKeepChanging(t *testing.T) {
	const tick, lootersPerTick = 50 * time.Millisecond, 25
	play := func(looters func(all []*Claim, tick int) []*Claim) (saves, largestRound int) {
		crowd := newCrowd(t, 2000)
		for i := range 80 {
			for _, c := range looters(crowd.claims, i) {
				loot(c)
			}
			crowd.link.clock += tick
			pollAll(crowd.host)
			if count := crowd.commit(); i >= 40 {
				saves, largestRound = saves+count, max(largestRound, count)
			}
		}
		return saves, largestRound
	}
	saves, largestRound := play(func(all []*Claim, tick int) []*Claim { return all[tick*lootersPerTick:][:lootersPerTick] })
	require.InDelta(t, 40*lootersPerTick, saves, 2*lootersPerTick)
	require.LessOrEqual(t, largestRound, 3*lootersPerTick)

	saves, _ = play(func(all []*Claim, _ int) []*Claim { return all[:500] })
	require.Equal(t, 2*500, saves, "each is saved once a second")
}

// BenchmarkSave is the game loop's cost for one save and its answer, among 10,000 characters that save 100 to a round.
func BenchmarkSave(b *testing.B) {
	crowd := newCrowd(b, 10_000)
	claims := crowd.claims
	rand.Shuffle(len(claims), func(i, j int) { claims[i], claims[j] = claims[j], claims[i] })
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		c := claims[i%len(claims)]
		walk(c)
		loot(c)
		if c.Save(); i%100 == 99 {
			pollAll(crowd.host)
			crowd.commit()
		}
	}
}

// BenchmarkPoll is one tick of 20 a second, with 5,000 characters that all move all the time.
// The clock is wound on, and the game's own work between ticks leaves the caches cold.
func BenchmarkPoll(b *testing.B) {
	const characters, ticksPerSecond = 5000, 20
	for _, game := range []struct {
		name           string
		lootersPerTick int
	}{
		{"all goods change every tick", characters},
		{"a tenth of goods change each second", characters / 10 / ticksPerSecond},
	} {
		b.Run(game.name, func(b *testing.B) {
			crowd := newCrowd(b, characters)
			looters := rand.Perm(characters)
			runtime.GC()
			var took []time.Duration
			for b.Loop() {
				for _, c := range crowd.claims {
					walk(c)
				}
				for _, i := range looters[len(took)*game.lootersPerTick%characters:][:game.lootersPerTick] {
					loot(crowd.claims[i])
				}
				crowd.link.clock += time.Second / ticksPerSecond
				start := time.Now()
				pollAll(crowd.host)
				took = append(took, time.Since(start))
				crowd.commit()
			}
			slices.Sort(took)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(took[len(took)/2].Microseconds()), "p50-µs")
			b.ReportMetric(float64(took[len(took)*99/100].Microseconds()), "p99-µs")
		})
	}
}
