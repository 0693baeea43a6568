package bench

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/nexus/nexus/client"
)

// never keeps autosaves out of the workloads that do their own saving.
const never = 10_000 * time.Hour

// A game is every character online, on hosts that one goroutine drives.
type game struct {
	Options
	zones      []*zone
	ready      chan *zone
	characters []*holder
	bank       *holder
	deposits   []deposit
}

// A zone is one host.
type zone struct {
	*client.Host
	idle []*holder // its characters that have no operation unanswered
}

func newGame(ctx context.Context, options Options, addr, key string) (*game, error) {
	g := &game{Options: options, ready: make(chan *zone)}
	for range min(options.Hosts, options.Characters/4) { // Each needs a few characters to trade among.
		host, err := client.Connect(ctx, client.Options{
			Addrs: []string{addr}, Key: key, Name: "bench",
			Log:          slog.New(slog.DiscardHandler), // The server is killed on purpose at the end.
			SaveInterval: never, MaxPending: 2 * options.Characters, Timeout: time.Minute,
		})
		if err != nil {
			return nil, err
		}
		z := &zone{Host: host}
		g.zones = append(g.zones, z)
		go g.forwardReady(ctx, z)
	}
	return g, nil
}

func (g *game) forwardReady(ctx context.Context, z *zone) {
	for {
		select {
		case <-z.Ready():
		case <-ctx.Done():
			return
		}
		select {
		case g.ready <- z:
		case <-ctx.Done():
			return
		}
	}
}

// takeIdle returns a character that has no operation unanswered. It is from the zone that has the most such,
// so that each zone keeps its own share of the window in flight, as separate game servers would.
func (g *game) takeIdle() *holder {
	idlest := g.zones[rand.N(len(g.zones))]
	for _, z := range g.zones {
		if len(z.idle) > len(idlest.idle) {
			idlest = z
		}
	}
	return takeRandom(&idlest.idle)
}

func (g *game) play(ctx context.Context, accounts []int64) (report Report, err error) {
	report.Characters, report.Items, report.Hosts = g.Characters, g.Items, len(g.zones)
	g.Log.Info("creating characters", "characters", g.Characters, "items_each", g.Items)
	if err := g.populate(ctx, accounts); err != nil {
		return report, err
	}
	login, err := g.logIn(ctx)
	if err != nil {
		return report, err
	}
	for _, workload := range Workloads {
		if !slices.Contains(g.Workloads, workload) {
			continue
		}
		g.Log.Info("measuring", "workload", workload)
		switch workload {
		case "login":
			report.Login = login
		case "save":
			report.Save, err = g.rate(ctx, g.save)
		case "load":
			report.Load, err = g.rate(ctx, g.load)
		case "trade":
			report.Trade, err = g.rate(ctx, g.trade)
		case "bank":
			if err = g.openBank(ctx); err == nil {
				report.Bank, err = g.rate(ctx, g.useBank)
			}
		case "handoff":
			report.Handoff, err = g.handOffs(ctx)
		case "online":
			report.Online, err = g.stayOnline(ctx)
		}
		if err != nil {
			return report, fmt.Errorf("%s: %w", workload, err)
		}
	}
	return report, nil
}

func (g *game) holders() []*holder {
	if g.bank == nil {
		return g.characters
	}
	return append(slices.Clip(g.characters), g.bank)
}

// crash stops the hosts without waiting.
func (g *game) crash() {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	for _, z := range g.zones {
		_ = z.Close(ctx)
	}
}
