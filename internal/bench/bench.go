// Package bench measures nexus as a game server meets it: through the Go client and the network,
// against a separate server process, on a scratch database.
package bench

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/auth"
	"github.com/nexus/nexus/internal/postgres"
	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/repo"
)

// Workloads are all that can be measured, in the order that they run.
var Workloads = []string{"login", "save", "load", "trade", "bank", "handoff", "online"}

const maxHosts = 1000

// Options say what to measure.
type Options struct {
	// Executable is the nexus program that serves.
	Executable string
	// Persistence gives the PostgreSQL server, a private one if unset, and the numbers of workers.
	Persistence config.Persistence
	Workloads   []string
	// Phase is how long each measurement of a rate runs.
	Phase time.Duration
	// Online is how long the online workload runs, and SaveInterval how often it changes and saves each character.
	Online, SaveInterval time.Duration
	Characters, Items    int
	// Hosts is how many game servers share the characters.
	Hosts int
	Log   *slog.Logger
}

func (o Options) check() error {
	for _, workload := range o.Workloads {
		if !slices.Contains(Workloads, workload) {
			return fmt.Errorf("there is no workload %q: choose from %v", workload, Workloads)
		}
	}
	switch {
	case o.Phase <= 0 || o.Online <= 0 || o.SaveInterval <= 0:
		return errors.New("the phase, the time online and the save interval must be above zero")
	case o.Hosts < 1 || o.Hosts > maxHosts:
		return fmt.Errorf("the number of hosts must be from 1 to %d", maxHosts)
	case o.Characters < 4 || o.Characters > 1_000_000:
		return errors.New("the number of characters must be from 4 to 1,000,000")
	case o.Items < 1 || o.Items > api.MaxItems/2:
		return fmt.Errorf("the number of items must be from 1 to %d", api.MaxItems/2)
	}
	return nil
}

// Run measures, kills the server, and fails unless the database holds every confirmed write.
func Run(ctx context.Context, options Options) (report Report, err error) {
	if err := options.check(); err != nil {
		return report, err
	}
	database, drop, err := scratch(ctx, options)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, drop()) }()
	key, accounts, err := prepare(ctx, database, options.Characters)
	if err != nil {
		return report, err
	}
	server, err := startServer(ctx, options, database)
	if err != nil {
		return report, err
	}
	defer server.kill()

	g, err := newGame(server.alive, options, server.addr, key)
	if err != nil {
		return report, err
	}
	report, err = g.play(server.alive, accounts)
	report.ServerPeakMB = server.peakMB()
	// Neither side gets to shut down, so that only what was confirmed can be there.
	server.kill()
	g.crash()
	if err != nil {
		return report, err
	}
	options.Log.Info("checking the database")
	report.Verified, err = verify(ctx, database, g.holders())
	return report, err
}

func scratch(ctx context.Context, options Options) (database string, drop func() error, err error) {
	if configured := options.Persistence.ConnectionString; configured != "" {
		return postgres.Scratch(ctx, configured)
	}
	dir, err := os.MkdirTemp("", "nexus-bench-")
	if err != nil {
		return "", nil, err
	}
	private, err := postgres.Start(ctx, postgres.Options{Dir: dir, Log: options.Log})
	if err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	return private.ConnectionString("postgres"), func() error { return errors.Join(private.Crash(), os.RemoveAll(dir)) }, nil
}

// prepare migrates the database and returns an API key and an account for each character.
func prepare(ctx context.Context, database string, characters int) (key string, accounts []int64, err error) {
	db, err := repo.Open(ctx, database, 0)
	if err != nil {
		return "", nil, err
	}
	defer db.Close()
	for _, schema := range migrations.BuiltIn() {
		if _, err := schema.Apply(db.Gorm(ctx)); err != nil {
			return "", nil, err
		}
	}
	if key, err = auth.NewMasterKey(ctx, db, "bench"); err != nil {
		return "", nil, err
	}
	accounts, err = register(ctx, db, characters)
	return key, accounts, err
}
