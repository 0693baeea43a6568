package scenes_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

// crowded returns a realm with ten ready instances of each dungeon, each with a party of its own.
func crowded(b *testing.B, scenes int) *testRealm {
	r := openRealm(b)
	r.fill("", scenes)
	r.exec(`UPDATE realm.scenes SET name = 'dungeon ' || id % ?, character_id = id, party_id = id`, scenes/10)
	r.exec(`INSERT INTO realm.scene_members SELECT character_id, id FROM realm.scenes`)
	r.exec(`VACUUM ANALYZE`)
	return r
}

// BenchmarkLookup alternates between 1,000 scenes and 100,000, so that noise falls on both alike.
func BenchmarkLookup(b *testing.B) {
	realms := []*testRealm{crowded(b, 1000), crowded(b, 100_000)}
	for _, lookup := range []struct {
		name string
		want int
		run  func(r *testRealm, n int64) int
	}{
		{"one", 1, func(r *testRealm, n int64) int { return int(r.get(n).Id / n) }},
		{"world", 100, func(r *testRealm, n int64) int {
			return len(r.ids(r.ListScenes(r.ctx, &api.ListScenesRequest{World: world, After: n, Limit: 100})))
		}},
		{"available", 10, func(r *testRealm, n int64) int { return len(r.available(fmt.Sprint("dungeon ", n))) }},
		{"joinable", 10, func(r *testRealm, n int64) int { return len(r.joinable(fmt.Sprint("dungeon ", n), 0)) }},
		{"character", 1, func(r *testRealm, n int64) int {
			return int(r.ok(r.characterInstance(fmt.Sprint("dungeon ", n), n)).Id / n)
		}},
		{"party", 3, func(r *testRealm, n int64) int { return len(r.partyInstances(n, n+1, n+2)) }},
	} {
		b.Run(lookup.name, func(b *testing.B) {
			var spent [2]time.Duration
			for n := int64(0); b.Loop(); n++ {
				for i, r := range realms {
					start := time.Now()
					require.Equal(b, lookup.want, lookup.run(r, 1+n%99))
					spent[i] += time.Since(start)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(spent[0].Microseconds())/float64(b.N), "µs/small")
			b.ReportMetric(float64(spent[1].Microseconds())/float64(b.N), "µs/large")
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "large/small")
			require.LessOrEqual(b, spent[1], 2*spent[0])
		})
	}
}

func BenchmarkPulseOfAThousandScenes(b *testing.B) {
	r := crowded(b, 100_000)
	request, updates := &api.PulseScenesRequest{Pulses: pulses(r.fill("", 0)[:1000])}, r.countUpdates()
	for b.Loop() {
		_, err := r.PulseScenes(r.ctx, request)
		require.NoError(b, err)
	}
	b.ReportMetric(float64(updates())/float64(b.N), "statements/op")
}
