// Package server is one nexus node. It joins the network API to the queue, and the queue to the repositories.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/auth"
	"github.com/nexus/nexus/internal/console"
	"github.com/nexus/nexus/internal/nodestatus"
	"github.com/nexus/nexus/internal/signon"
	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/repo/recovery"
	"github.com/nexus/nexus/repo/scenes"
	"github.com/nexus/nexus/writebehind"
)

// farewellTime is how long callers get, after the drain, to take their last answers.
const farewellTime = 2 * time.Second

// heapFloor is allocated and never touched, so it takes no memory but counts as live heap.
// A node keeps so little that the collector would otherwise run every few batches.
const heapFloor = 32 << 20

// A Server is a node that is ready to listen.
type Server struct {
	// Reports is where it leaves its status for this machine's `nexus status`, if anywhere. Set it before Serve.
	Reports nodestatus.Folder
	// ConsoleToken, if set before Serve, signs one browser in to the console as an Administrator.
	ConsoleToken string

	config  config.Config
	log     *slog.Logger
	db      *repo.DB
	store   *realm.Store
	shop    *realm.Shop
	hosts   *realm.Hosts
	scenes  *scenes.Directory
	guard   *auth.Guard
	metrics *metrics
	tls     *tls.Config

	queue       *writebehind.Queue[realm.Work, realm.Outcome]
	signOn      *signon.Service
	commands    *admin.Commands
	console     *console.Console
	warnings    rate.Sometimes
	news        *news
	rounds      sync.Map        // of each queued *realm.Round, as a set
	serving     context.Context // ends when the drain begins
	stopServing context.CancelFunc
}

// New checks that the node can serve from this database, and takes its first block of ids.
// The database must have been opened for Workers(c).
func New(ctx context.Context, db *repo.DB, c config.Config, log *slog.Logger) (*Server, error) {
	limited, cancel := context.WithTimeout(ctx, repo.StartTimeout)
	defer cancel()
	s, err := assemble(limited, db, c, log)
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		return nil, fmt.Errorf("the database did not answer within %s: check the network, and whether a migration holds its tables (%w)", repo.StartTimeout, err)
	}
	return s, err
}

func assemble(ctx context.Context, db *repo.DB, c config.Config, log *slog.Logger) (*Server, error) {
	s := &Server{config: c, log: log, db: db, hosts: realm.NewHosts(db, c.Hosts.Lease)}
	s.news = &news{hosts: s.hosts, waiting: map[chan struct{}]int64{}}
	s.serving, s.stopServing = context.WithCancel(context.WithoutCancel(ctx))
	s.scenes = scenes.New(db, c.Hosts.Lease)
	s.warnings.Interval = time.Second
	if c.TLS.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(c.TLS.CertFile, c.TLS.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("read tls.cert_file and tls.key_file: %w", err)
		}
		s.tls = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	err := recovery.RequireFit(ctx, db, migrations.BuiltIn())
	if err != nil {
		return nil, err
	}
	if s.store, err = realm.NewStore(ctx, db, c); err != nil {
		return nil, err
	}
	s.store.Stuck.OnLeftOut = func(host, key int64) {
		log.Warn("a key is stuck, so its host's other claims are saved without it", "host", host, "key", key)
	}
	s.shop = realm.NewShop(db, s.store)
	if s.guard, err = auth.New(ctx, db, log); err != nil {
		return nil, err
	}
	s.metrics = newMetrics(s)
	return s, nil
}

// Workers returns how many connections the queue's workers need.
func Workers(c config.Config) int { return c.Persistence.SaveWorkers + c.Persistence.LoadWorkers }

// Serve answers calls until ctx ends, and then drains the queue.
// If that takes too long, its error names the keys that were left unsaved.
// It also ends, with [migrations.ErrTooOld], once a migration has said that this binary must not run.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer runtime.KeepAlive(make([]byte, heapFloor))
	s.queue = writebehind.New(queueStore{s}, writebehind.Options{
		SaveWorkers: s.config.Persistence.SaveWorkers, LoadWorkers: s.config.Persistence.LoadWorkers, Observe: s.observe,
	})

	status := nodestatus.New(s.db, listener.Addr().String(), s.backlog, s.metrics.totals)
	s.signOn = signon.New(s.db)
	s.commands = admin.New(s.db, s.store, s.signOn, status.Report)
	s.console = console.New(s.db, s.commands, s.log, s.ConsoleToken)

	// The probes end last, since they are what closes a silent connection that other work waits on.
	probing, stopProbing := context.WithCancel(context.WithoutCancel(ctx))
	var probes sync.WaitGroup
	defer probes.Wait()
	defer stopProbing()
	probes.Go(func() { s.db.Watch(probing, s.reachabilityChanged) })
	if s.db.SharesAccounts() {
		probes.Go(func() { s.db.Accounts().Watch(probing, s.accountsReachabilityChanged) })
	}

	// Background work goes on through the drain.
	background, stopBackground := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	defer running.Wait()
	defer stopBackground()
	running.Go(func() { s.guard.Run(background) })
	running.Go(func() { s.console.Run(background) })
	running.Go(func() { status.Run(background, s.Reports, s.log) })
	for _, sweep := range s.sweeps() {
		running.Go(func() { s.keepSweeping(background, sweep) })
	}

	web := s.httpServer()
	failed := make(chan error, 3) // room for each sender
	running.Go(func() { failed <- s.db.WatchMigrations(background, migrations.BuiltIn()) })
	if s.db.SharesAccounts() {
		running.Go(func() { failed <- s.db.Accounts().WatchMigrations(background, migrations.BuiltIn()) })
	}
	running.Go(func() {
		if s.tls != nil {
			failed <- web.ServeTLS(listener, "", "")
		} else {
			failed <- web.Serve(listener)
		}
	})
	s.log.Info("serving", "address", listener.Addr().String(), "tls", s.tls != nil)
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	if errors.Is(err, migrations.ErrTooOld) {
		stopBackground() // Nothing can be saved, so the drain does not wait. Clients resend to a newer node.
	}
	return errors.Join(err, s.drain(background, web))
}

func (s *Server) drain(ctx context.Context, web *http.Server) error {
	s.stopServing()
	s.log.Info("draining", "sets", s.queue.Backlog().Sets)
	deadline, cancel := context.WithTimeout(ctx, s.config.Persistence.DrainTimeout)
	defer cancel()
	unsaved := s.queue.Drain(deadline)
	if left, ok := errors.AsType[*writebehind.UnsavedError](unsaved); ok {
		left.Keys = s.withKeysOfRounds(left.Keys)
	}
	defer s.saveLastPoints(ctx)

	farewell, cancel := context.WithTimeout(ctx, farewellTime)
	defer cancel()
	if web.Shutdown(farewell) != nil {
		return errors.Join(unsaved, web.Close())
	}
	return unsaved
}

func (s *Server) reachabilityChanged(err error) {
	if errors.Is(err, repo.ErrRewound) {
		s.log.Error("all work is refused", "error", err)
	} else if err != nil {
		s.log.Error("the database is unreachable; saves are kept and claims are refused", "error", err)
	} else {
		s.log.Info("the database is back")
	}
}

func (s *Server) accountsReachabilityChanged(err error) {
	if err != nil {
		s.log.Error("the accounts database is unreachable; saves go on, and sign-ons, claims and purchases are refused", "error", err)
	} else {
		s.log.Info("the accounts database is back")
	}
}
