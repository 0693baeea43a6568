// Package demo fills a realm with simulated players, who use the client as a game would.
package demo

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nexus/nexus/client"
)

const (
	population   = 40
	closeTimeout = 10 * time.Second
)

// A pace is how fast the simulation runs.
type pace struct{ tick, report, save time.Duration }

type game struct {
	host    *client.Host
	log     *slog.Logger
	roster  *client.Claim
	players []*player
	// answers holds what to do with the event for each ticket.
	answers map[client.Ticket]func(client.Event)
	totals  struct{ logins, saves, trades, mailed, collected, logouts, refusals int }
	// recruiting is set while the roster is being claimed or added to.
	recruiting bool
}

// Run plays until ctx ends, and then logs everyone out.
func Run(ctx context.Context, addr, key string, log *slog.Logger) error {
	return run(ctx, addr, key, log, pace{tick: 50 * time.Millisecond, report: 5 * time.Second, save: 10 * time.Second})
}

func run(ctx context.Context, addr, key string, log *slog.Logger, pace pace) error {
	host, err := client.Connect(ctx, client.Options{Addrs: []string{addr}, Key: key, Name: "demo", Log: log, SaveInterval: pace.save})
	if err != nil {
		if errors.Is(err, ctx.Err()) {
			return nil
		}
		return err
	}
	g := &game{host: host, log: log, answers: map[client.Ticket]func(client.Event){}}
	ticks, reports := time.Tick(pace.tick), time.Tick(pace.report)
	for {
		select {
		case <-ticks:
			g.tick()
		case <-reports:
			g.report()
		case <-ctx.Done():
			closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
			defer cancel()
			return host.Close(closing)
		}
	}
}

func (g *game) tick() {
	for event := range g.host.Poll() {
		g.handle(event)
	}
	g.recruit()
	for _, p := range g.players {
		g.play(p)
	}
}

func (g *game) handle(event client.Event) {
	switch event := event.(type) {
	case client.Saved:
		g.totals.saves++
	case client.Refused:
		g.totals.refusals++
		g.log.Debug("a demo request was refused", "refusal", event.Refusal)
	case client.Kicked:
		event.Claim.LogOut()
	case client.ParcelWaiting:
		for _, p := range g.players {
			p.hasMail = p.hasMail || p.key == event.Claim.Key()
		}
	}
	if answered, ok := g.answers[client.TicketOf(event)]; ok {
		delete(g.answers, client.TicketOf(event))
		answered(event)
	}
}

// count adds to a total if the request succeeds.
func (g *game) count(ticket client.Ticket, total *int) {
	g.answers[ticket] = func(event client.Event) {
		if _, refused := event.(client.Refused); !refused {
			*total++
		}
	}
}

func (g *game) report() {
	online, t := 0, g.totals
	for _, p := range g.players {
		if g.host.Claimed(p.key) != nil {
			online++
		}
	}
	g.log.Info("demo", "online", online, "logins", t.logins, "saves", t.saves, "trades", t.trades,
		"mailed", t.mailed, "collected", t.collected, "logouts", t.logouts, "refusals", t.refusals)
}
