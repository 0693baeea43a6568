package bench

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/nexus/nexus/client"
)

// never keeps autosaves out of the workloads that do their own saving.
const never = 10_000 * time.Hour

// A game is one host with every character online.
type game struct {
	Options
	host       *client.Host
	characters []*holder
	idle       []*holder // those with no operation unanswered
	bank       *holder
	deposits   []deposit
}

func newGame(ctx context.Context, options Options, addr, key string) (*game, error) {
	host, err := client.Connect(ctx, client.Options{
		Addrs: []string{addr}, Key: key, Name: "bench",
		Log:          slog.New(slog.DiscardHandler), // The server is killed on purpose at the end.
		SaveInterval: never, MaxPending: 2 * options.Characters, Timeout: time.Minute,
	})
	return &game{Options: options, host: host}, err
}

func (g *game) play(ctx context.Context, accounts []int64) (report Report, err error) {
	report.Characters, report.Items = g.Characters, g.Items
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

// crash stops the host without waiting.
func (g *game) crash() {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	_ = g.host.Close(ctx)
}
