package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/nexus/nexus/client"
)

// windows are how many operations are kept unanswered. The best rate among them is reported.
var windows = []int{256, 2048}

// An operation makes a request, and returns what to do with its answer.
type operation func() (client.Ticket, func(client.Event) error)

// await waits for events and handles those that have come. Nothing here should be refused.
func (g *game) await(ctx context.Context, handle func(client.Event) error) error {
	var z *zone
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case z = <-g.ready:
	}
	for event := range z.Poll() {
		switch event := event.(type) {
		case client.Refused:
			return fmt.Errorf("a request was refused: %w", event.Refusal)
		case client.Lost:
			return fmt.Errorf("a claim was lost: %w", event.Reason)
		}
		if err := handle(event); err != nil {
			return err
		}
	}
	return nil
}

// drive keeps a window of operations unanswered while more says so, and returns their latencies.
func (g *game) drive(ctx context.Context, window int, more func() bool, next operation) (latencies []time.Duration, err error) {
	type pending struct {
		start    time.Time
		answered func(client.Event) error
	}
	unanswered := make(map[client.Ticket]pending, window)
	for {
		for len(unanswered) < window && more() {
			start := time.Now()
			ticket, answered := next()
			unanswered[ticket] = pending{start, answered}
		}
		if len(unanswered) == 0 {
			return latencies, nil
		}
		err := g.await(ctx, func(event client.Event) error {
			ticket := client.TicketOf(event)
			f, ok := unanswered[ticket]
			if !ok {
				return nil
			}
			delete(unanswered, ticket)
			latencies = append(latencies, time.Since(f.start))
			return f.answered(event)
		})
		if err != nil {
			return nil, err
		}
	}
}

// each runs one operation for each of count things.
func (g *game) each(ctx context.Context, count, window int, ask func(int) client.Ticket, answered func(int, client.Event)) ([]time.Duration, error) {
	asked := 0
	return g.drive(ctx, window, func() bool { return asked < count }, func() (client.Ticket, func(client.Event) error) {
		i := asked
		asked++
		return ask(i), func(event client.Event) error {
			answered(i, event)
			return nil
		}
	})
}

func (g *game) rate(ctx context.Context, next operation) (*Rate, error) {
	until := func(deadline time.Time) func() bool {
		first := true // so that even the shortest phase measures something
		return func() (more bool) {
			more, first = first || time.Now().Before(deadline), false
			return more
		}
	}
	lone, err := g.drive(ctx, 1, until(time.Now().Add(g.Phase/3)), next)
	if err != nil {
		return nil, err
	}
	best := &Rate{LoneP50Ms: summarize(lone).P50Ms}
	for _, window := range windows {
		// A trade takes two characters, and there must be others left to pick from.
		window = min(window, g.Characters/4)
		start := time.Now()
		latencies, err := g.drive(ctx, window, until(start.Add(g.Phase)), next)
		if err != nil {
			return nil, err
		}
		if perSecond := int(float64(len(latencies)) / time.Since(start).Seconds()); perSecond >= best.PerSecond {
			best.PerSecond, best.InFlight, best.Latency = perSecond, window, summarize(latencies)
		}
	}
	return best, nil
}
