package server_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// BenchmarkSaveDuringSignOns times one save after another, while callers sign on without a pause.
// The most callers are more than may wait for a hash, so some are turned away again and again.
func BenchmarkSaveDuringSignOns(b *testing.B) {
	node := servertest.Start(b)
	zone, gateway := node.Client(b), api.NewAccountServiceClient(node.Client(b))
	state := api.NewStateServiceClient(zone)
	host, err := api.NewHostServiceClient(zone).RegisterHost(b.Context(), &api.RegisterHostRequest{Name: "zone"})
	require.NoError(b, err)
	claim, err := state.Claim(b.Context(), &api.ClaimRequest{Host: host.Host, World: "weather"})
	require.NoError(b, err)
	save := &api.SaveRequest{Key: claim.Key, Host: host.Host, Epoch: claim.Epoch}

	for _, callers := range []int{0, 200, 1000} {
		b.Run(fmt.Sprint(callers, " callers"), func(b *testing.B) {
			ctx, stop := context.WithCancel(b.Context())
			var flood sync.WaitGroup
			defer flood.Wait()
			defer stop()
			var hashed, busy atomic.Int64
			for range callers {
				flood.Go(func() {
					for ctx.Err() == nil {
						_, err := gateway.SignOn(ctx, &api.SignOnRequest{Login: rand.Text(), Password: "wrong"})
						switch code := api.RefusalOf(err).GetCode(); {
						case code == api.Code_BAD_CREDENTIALS:
							hashed.Add(1)
						case code == api.Code_BUSY:
							busy.Add(1)
						case ctx.Err() == nil:
							b.Errorf("a sign-on was neither checked nor turned away: %v", err)
							return
						}
					}
				})
			}
			require.Eventually(b, func() bool { return hashed.Load() >= int64(min(callers, 10)) }, time.Minute, time.Millisecond)
			hashed.Store(0)
			busy.Store(0)

			var latencies []time.Duration
			for b.Loop() {
				save.Base, save.Version = save.Version, save.Version+1
				save.Data = having(save.Version)
				start := time.Now()
				_, err := state.Save(b.Context(), save)
				require.NoError(b, err)
				latencies = append(latencies, time.Since(start))
			}
			slices.Sort(latencies)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(latencies[b.N/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(latencies[b.N*99/100].Seconds()*1000, "p99-ms")
			b.ReportMetric(float64(hashed.Load())/b.Elapsed().Seconds(), "hashed/s")
			b.ReportMetric(float64(busy.Load())/b.Elapsed().Seconds(), "busy/s")
		})
	}
}
