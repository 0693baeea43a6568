package server_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func TestAWaitingPulseHearsOfAParcelSentThroughAnotherNode(t *testing.T) {
	z := newRig(t, func(c *config.Config) { c.Hosts.Lease = time.Hour }).zone()
	bob, elsewhere := z.newPlayer(nil), z.secondNode()
	pulsed := meanwhile(z.rig, z.hosts.Pulse, &api.PulseRequest{Host: z.host, Population: 7, Wait: true})
	z.until(func() bool { return z.number(`SELECT population FROM realm.hosts WHERE id = ?`, z.host) == 7 })
	parcel := elsewhere.post(&api.SendParcel{Sender: z.character(nil), Recipient: bob.key})

	notices := must(pulsed())(t).Notices
	require.Len(t, notices, 1)
	assert.Equal(t, []int64{int64(api.NoticeKind_PARCEL_WAITING), bob.key, parcel}, []int64{int64(notices[0].Kind), notices[0].Key, notices[0].Parcel})
}

// BenchmarkNewsOfAParcel times from sending a parcel through one node until a pulse that waits on another returns.
func BenchmarkNewsOfAParcel(b *testing.B) {
	node := servertest.Start(b)
	z := join(b, node).zone()
	sender, bob, elsewhere := z.character(nil), z.newPlayer(nil), z.secondNode()
	var delays []time.Duration
	var seen []int64
	for b.Loop() {
		population := int32(len(delays) + 1)
		pulsed := meanwhile(z.rig, z.hosts.Pulse, &api.PulseRequest{Host: z.host, Population: population, Seen: seen, Wait: true})
		z.until(func() bool {
			return z.number(`SELECT population FROM realm.hosts WHERE id = ?`, z.host) == int64(population)
		})
		sent := time.Now()
		elsewhere.post(&api.SendParcel{Sender: sender, Recipient: bob.key})
		seen = []int64{must(pulsed())(b).Notices[0].Id}
		delays = append(delays, time.Since(sent))
	}
	slices.Sort(delays)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(delays[b.N/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(delays[b.N-1].Seconds()*1000, "max-ms")
}
