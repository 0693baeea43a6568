// Package postgres runs a private, durable PostgreSQL 18 as a child process, for
// development, benchmarks and tests.
package postgres

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5/pgconn"
)

// pollInterval paces the waits for which the system offers no event.
const pollInterval = 10 * time.Millisecond

var defaultSettings = map[string]string{
	"fsync":               "on",
	"synchronous_commit":  "on",
	"shared_buffers":      "256MB",
	"max_wal_size":        "4GB",
	"max_connections":     "300",
	"log_error_verbosity": "terse", // An error's detail quotes the row's values.
}

// Options say where a server lives and how it is tuned.
type Options struct {
	// Dir holds the data, its lock and PostgreSQL's log. It is created if need be.
	Dir string
	// Log receives progress messages. Nil is silent.
	Log *slog.Logger
	// Settings are PostgreSQL parameters that override the defaults.
	Settings map[string]string
	// StandbyOf, if set, is the server that new data is copied from, and then follows until it is promoted.
	StandbyOf *Server
}

// Server is a PostgreSQL that only the current user can reach. It is safe for
// concurrent use.
type Server struct {
	dir      string
	binDir   string
	log      *slog.Logger
	settings map[string]string
	address  address
	primary  *Server

	mu         sync.Mutex
	postmaster *process       // nil while stopped
	releases   []func() error // free what the running server holds, in reverse order
}

// Start starts a server on the data in options.Dir, creating it on first use, and
// returns once it accepts connections. ctx bounds the start, not the server's life.
func Start(ctx context.Context, options Options) (*Server, error) {
	if options.Dir == "" {
		return nil, errors.New("start PostgreSQL: no data folder given")
	}
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the data folder: %w", err)
	}
	s := &Server{
		dir:      dir,
		log:      cmp.Or(options.Log, slog.New(slog.DiscardHandler)),
		settings: maps.Clone(defaultSettings),
		primary:  options.StandbyOf,
	}
	if s.binDir, err = Programs(ctx, s.log); err != nil {
		return nil, err
	}
	if s.address, err = newAddress(dir); err != nil {
		return nil, err
	}
	maps.Copy(s.settings, options.Settings)
	maps.Copy(s.settings, s.address.settings())
	if err := s.Restart(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// ConnectionString connects to database as the superuser.
func (s *Server) ConnectionString(database string) string {
	return s.address.connectionString(database)
}

// Exec runs SQL as the superuser, on a connection of its own.
func (s *Server) Exec(ctx context.Context, sql string) error {
	return execute(ctx, s.ConnectionString("postgres"), sql)
}

// Stop shuts the server down cleanly, ending its sessions, and waits until it is
// gone. Stopping a stopped server does nothing.
func (s *Server) Stop() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stop(fastShutdown)
}

// Crash stops the server with no checkpoint, so the next start runs crash recovery.
func (s *Server) Crash() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stop(immediateShutdown)
}

// Restart starts the server again on the same data and address, first stopping it
// if it is running.
func (s *Server) Restart(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.stop(fastShutdown); err != nil {
		return err
	}
	if err := s.start(ctx); err != nil {
		return errors.Join(err, s.stop(immediateShutdown))
	}
	return nil
}

func (s *Server) start(ctx context.Context) error {
	lock := flock.New(filepath.Join(s.dir, "nexus.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return fmt.Errorf("lock the data folder: %w", err)
	} else if !locked {
		return fmt.Errorf("the data folder %s is in use by another nexus: stop that one, or choose another folder", s.dir)
	}
	s.releases = append(s.releases, lock.Unlock)

	if err := s.ensureCluster(ctx); err != nil {
		return err
	}
	if err := s.address.reserve(); err != nil {
		return fmt.Errorf("prepare PostgreSQL's address: %w", err)
	}
	s.releases = append(s.releases, s.address.release)

	s.log.Info("starting PostgreSQL", "data", s.dir)
	if err := s.launch(ctx); err != nil {
		return fmt.Errorf("start PostgreSQL: %w", err)
	}
	return s.awaitConnections(ctx)
}

func (s *Server) launch(ctx context.Context) error {
	var args []string
	for name, value := range s.settings {
		args = append(args, "-c", name+"="+value)
	}
	output, err := os.Create(s.logFile())
	if err != nil {
		return err
	}
	s.releases = append(s.releases, output.Close)
	s.postmaster, err = s.spawn(ctx, "postgres", s.clusterDir(), output, args...)
	return err
}

func (s *Server) awaitConnections(ctx context.Context) error {
	config, err := pgconn.ParseConfig(s.ConnectionString("postgres"))
	if err != nil {
		return err
	}
	for {
		conn, err := pgconn.ConnectConfig(ctx, config)
		if err == nil {
			return conn.Close(ctx)
		}
		const cannotConnectNow = "57P03"
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code != cannotConnectNow {
			return fmt.Errorf("PostgreSQL started but refuses connections: %w", refusal)
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return fmt.Errorf("wait for PostgreSQL: %w", context.Cause(ctx))
		case <-s.postmaster.exited:
			output, err := os.ReadFile(s.logFile())
			return errors.Join(fmt.Errorf("PostgreSQL could not start on the data in %s:\n%s", s.clusterDir(), bytes.TrimSpace(output)), err)
		}
	}
}

func (s *Server) stop(mode shutdownMode) error {
	if s.postmaster != nil {
		s.log.Info("stopping PostgreSQL")
		if err := s.postmaster.shutDown(mode); err != nil {
			return fmt.Errorf("stop PostgreSQL: %w", err)
		}
		s.postmaster = nil
	}
	var err error
	for _, release := range slices.Backward(s.releases) {
		err = errors.Join(err, release())
	}
	s.releases = nil
	return err
}

func (s *Server) logFile() string { return filepath.Join(s.dir, "postgres.log") }
