package entity

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/repo/recovery"
	"github.com/nexus/nexus/writebehind"
)

// A Store is the persistence of a set of modules. It is safe for concurrent use.
// It has connections of its own, so that a game's queries cannot starve the node beside it.
type Store struct {
	config config.Config
	log    *slog.Logger
	db     *repo.DB
	tables map[reflect.Type]boundTable
	ready  []Module // the modules whose Ready has succeeded

	keys         *realm.Store
	queue        *writebehind.Queue[*job, error]
	stopWatching context.CancelFunc
	watching     sync.WaitGroup

	mu     sync.Mutex
	worlds map[*World]bool // nil once the store is closed
}

// Open connects, validates the modules against their tables, and tells them that persistence is ready.
// Its error names every fault. It does not migrate.
func Open(ctx context.Context, c config.Config, log *slog.Logger, modules ...Module) (*Store, error) {
	db, err := repo.OpenRealm(ctx, c.Persistence, c.Persistence.SaveWorkers)
	if err != nil {
		return nil, err
	}
	s := &Store{
		config: c, log: log, db: db,
		tables: map[reflect.Type]boundTable{}, worlds: map[*World]bool{},
	}
	if err = s.validate(ctx, modules); err == nil {
		db.Knows(Schemas(modules...))
		s.keys, err = realm.NewStore(ctx, db, c)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s.queue = newQueue(s)
	// Taking over a lapsed claim needs proof of unbroken contact with the database.
	var watch context.Context
	watch, s.stopWatching = context.WithCancel(context.WithoutCancel(ctx))
	s.watching.Go(func() { db.Watch(watch, func(error) {}) })
	if db.SharesAccounts() {
		s.watching.Go(func() { db.Accounts().Watch(watch, func(error) {}) })
	}

	for _, module := range modules {
		if module.Ready != nil {
			if err := module.Ready(ctx, s); err != nil {
				// A module that failed midway may have half a world, which must not be saved.
				return nil, errors.Join(fmt.Errorf("module %q: %w", module.Schema, err), s.close(ctx, (*World).Abandon))
			}
		}
		s.ready = append(s.ready, module)
	}
	return s, nil
}

// database is the one place that says where a side's tables are.
func (s *Store) database(side Side) *repo.DB {
	if side == Accounts {
		return s.db.Accounts()
	}
	return s.db
}

func (s *Store) validate(ctx context.Context, modules []Module) error {
	r := newRegistry(modules)
	notReady := recovery.RequireFit(ctx, s.database(Realm), migrations.BuiltIn())
	for _, module := range modules {
		if notReady == nil && plainName.MatchString(module.Schema) && len(module.Migrations) > 0 && !slices.Contains(module.Migrations, nil) {
			notReady = migrations.RequireApplied(s.database(module.Side).Gorm(ctx), []migrations.Schema{module.schema()})
		}
	}
	if notReady != nil { // with a migration pending, the tables are bound to differ
		return errors.Join(r.err(), notReady)
	}
	err := r.bind(ctx, s)
	return errors.Join(r.err(), err)
}

// Run runs the modules' loops until ctx ends or one fails, and waits for them all.
// It also ends, with [migrations.ErrTooOld], once a migration has said that this binary must not run.
func (s *Store) Run(ctx context.Context) error {
	loops, ctx := errgroup.WithContext(ctx)
	for _, module := range s.ready {
		loops.Go(func() error { return s.database(module.Side).WatchMigrations(ctx, Schemas(module)) })
		if module.Run == nil {
			continue
		}
		loops.Go(func() error {
			if err := module.Run(ctx, s); err != nil && (ctx.Err() == nil || !errors.Is(err, ctx.Err())) {
				return fmt.Errorf("module %q: %w", module.Schema, err)
			}
			return nil
		})
	}
	<-ctx.Done()
	return loops.Wait()
}

// Close makes the final save of each world that is still open, so their loops must have ended.
// It waits for at most the drain timeout, even if ctx has ended, and its error names any world left
// unsaved. Then it tells the modules, last first, that persistence has stopped.
func (s *Store) Close(ctx context.Context) error { return s.close(ctx, (*World).Close) }

func (s *Store) close(ctx context.Context, end func(*World, context.Context) error) error {
	s.mu.Lock()
	worlds := s.worlds
	s.worlds = nil
	s.mu.Unlock()
	if worlds == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.config.Persistence.DrainTimeout)
	defer cancel()
	var failures []error
	// One at a time, since worlds may share a loop and its memory.
	for world := range worlds {
		failures = append(failures, end(world, ctx))
	}
	failures = append(failures, s.queue.Drain(ctx))
	s.stopWatching()
	s.watching.Wait()
	failures = append(failures, s.db.Close())
	for _, module := range slices.Backward(s.ready) {
		if module.Stopped != nil {
			module.Stopped()
		}
	}
	return errors.Join(failures...)
}
