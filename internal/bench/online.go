package bench

import (
	"context"
	"time"

	"github.com/nexus/nexus/client"
)

// stayOnline leaves the saving to the client. Each character changes again once it is saved.
func (g *game) stayOnline(ctx context.Context) (*Online, error) {
	byKey := make(map[int64]*holder, len(g.characters))
	for _, c := range g.characters {
		byKey[c.key] = c
		c.change()
	}
	for _, c := range g.characters {
		c.claim.SetSaveInterval(g.SaveInterval)
	}
	online := &Online{}
	var latencies []time.Duration
	start := time.Now()
	for time.Since(start) < g.Online {
		err := g.await(ctx, func(event client.Event) error {
			online.PeakBacklog = max(online.PeakBacklog, g.host.Pending())
			if saved, ok := event.(client.Saved); ok {
				latencies = append(latencies, saved.Took)
				byKey[saved.Claim.Key()].change()
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	online.FinalBacklog = g.host.Pending()
	online.PerSecond = int(float64(len(latencies)) / time.Since(start).Seconds())
	online.Latency = summarize(latencies)

	for _, c := range g.characters {
		c.claim.SetSaveInterval(never)
	}
	_, err := g.each(ctx, len(g.characters), windows[len(windows)-1],
		func(i int) client.Ticket { return g.characters[i].claim.Save() },
		func(int, client.Event) {})
	return online, err
}
