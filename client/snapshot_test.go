package client

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

// crowd is a host with no network, so that only the game loop's own costs are seen.
func crowd(t testing.TB, characters int) (*Host, []*Claim) {
	h, err := newHost(Options{Addrs: []string{"127.0.0.1:1"}, Key: "unused", Name: "crowd"})
	require.NoError(t, err)
	t.Cleanup(h.shutDown)
	data := &api.Data{State: filled(nil), Currencies: map[string]int64{"gold": 1}}
	for i := range 60 {
		data.Items = append(data.Items, &api.Item{Id: int64(i + 1), Slot: fmt.Sprint(i), Definition: "sword", Count: 1})
	}
	for i := range 6 {
		data.State.SkillGroups[fmt.Sprint("skill", i)] = &api.SkillGroup{Xp: 1}
		data.State.Pets[fmt.Sprint("pet", i%2)] = &api.Pet{Name: "p"}
	}
	claims := make([]*Claim, characters)
	for i := range claims {
		l := &keyQueue{key: int64(i + 1)}
		h.keyQueues[l.key] = l
		claims[i] = h.hold(l, &api.Answer{Snapshot: &api.Snapshot{About: &api.Snapshot_Character{Character: &api.Character{}}, Data: data.CloneVT()}})
	}
	return h, claims
}

// commitAll answers all that the host has sent, and returns it.
func commitAll(h *Host) []*api.Request {
	requests := h.outbox.frame(nil)
	answers := make([]*api.Answer, len(requests))
	for i, request := range requests {
		answers[i] = &api.Answer{Ticket: request.Ticket}
	}
	h.inbox.add(h.outbox.settle(answers, nil)...)
	return requests
}

func play(c *Claim) {
	c.State.Position.X++
	c.State.Progress.Xp++
	c.Currencies["gold"]++
	for _, item := range c.Items.list[rand.N(57):][:3] {
		item.Durability++
	}
}

func pollAll(h *Host) {
	h.Poll()(func(Event) bool { return true })
}

func TestASaveCarriesOnlyWhatChanged(t *testing.T) {
	h, claims := crowd(t, 1)
	c := claims[0]
	c.State.Position.X, c.State.SkillGroups["skill2"].Xp, c.Items.Get(7).Count = 1, 2, 3
	delete(c.State.Pets, "pet0")
	c.Save()
	save := commitAll(h)[0].GetSave()
	require.True(t, save.EqualVT(&api.SaveRequest{
		Key: 1, Version: 1, Removed: &api.Removed{Pets: []string{"pet0"}},
		Data: &api.Data{
			State: &api.State{Position: &api.Position{X: 1}, SkillGroups: map[string]*api.SkillGroup{"skill2": {Xp: 2}}},
			Items: []*api.Item{{Id: 7, Slot: "6", Definition: "sword", Count: 3}},
		},
	}), "%v", save)

	c.SetSaveInterval(time.Nanosecond)
	pollAll(h)
	pollAll(h)
	require.Empty(t, commitAll(h), "an autosave of a clean claim is not sent")
}

func TestAutosavesAreSpreadOverTheIntervalEvenAfterAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, claims := crowd(t, 1000)
		for _, pause := range []time.Duration{time.Second, time.Minute, time.Second} {
			for _, c := range claims {
				play(c)
			}
			time.Sleep(pause)
			pollAll(h)
			require.InDelta(t, min(1000, 100*pause.Seconds()), len(commitAll(h)), 60)
			pollAll(h)
			commitAll(h)
		}
	})
}

func TestALoopThatBreaksEarlyLosesNoEvent(t *testing.T) {
	h, claims := crowd(t, 3)
	var asked, answered []Ticket
	for _, c := range claims {
		asked = append(asked, c.Save())
	}
	commitAll(h)
	for range claims {
		require.Len(t, h.Ready(), 1)
		<-h.Ready()
		for event := range h.Poll() {
			answered = append(answered, TicketOf(event))
			break
		}
	}
	require.True(t, slices.Equal(asked, answered))
}

// BenchmarkSave is the game loop's cost for one snapshot and its answer, among 10,000 characters.
func BenchmarkSave(b *testing.B) {
	h, claims := crowd(b, 10_000)
	rand.Shuffle(len(claims), func(i, j int) { claims[i], claims[j] = claims[j], claims[i] })
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		c := claims[i%len(claims)]
		play(c)
		if c.Save(); i%100 == 99 {
			commitAll(h)
			pollAll(h)
		}
	}
}

// BenchmarkPoll is one tick of 20 a second, with 5,000 characters that all change all the time.
// The clock is wound on, and the game's own work between ticks leaves the caches cold.
func BenchmarkPoll(b *testing.B) {
	h, claims := crowd(b, 5000)
	runtime.GC()
	var took []time.Duration
	for b.Loop() {
		for _, c := range claims {
			play(c)
		}
		h.autosaves.start = time.Now().Add(-time.Duration(len(took)) * 50 * time.Millisecond)
		start := time.Now()
		pollAll(h)
		took = append(took, time.Since(start))
		commitAll(h)
	}
	slices.Sort(took)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(took[len(took)/2].Microseconds()), "p50-µs")
	b.ReportMetric(float64(took[len(took)*99/100].Microseconds()), "p99-µs")
}
