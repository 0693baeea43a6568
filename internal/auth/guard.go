// Package auth makes API keys, and checks the key of every call.
package auth

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/nexus/nexus/internal/ticks"
	opsmodel "github.com/nexus/nexus/models/ops"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/ops"
)

const (
	// refreshInterval is how long a revoked key may go on working.
	refreshInterval = 500 * time.Millisecond
	refreshTimeout  = 5 * time.Second
)

// A Key is a caller that the guard knows.
type Key struct {
	Name   string
	scopes []string
}

// Has reports whether the key has a scope.
func (k *Key) Has(scope Scope) bool { return slices.Contains(k.scopes, string(scope)) }

// Actor is the key's name in the audit. A call from inside the process has no key.
func (k *Key) Actor() string {
	if k == nil {
		return "nexus"
	}
	return "key:" + k.Name
}

// A Guard checks calls against a copy of the keys, so known keys work while the database is down.
type Guard struct {
	db   *repo.DB
	log  *slog.Logger
	keys atomic.Pointer[map[hash]*Key]

	refreshing *semaphore.Weighted
	freshAsOf  time.Time // when the last good refresh began; guarded by refreshing
}

// New reads the keys.
func New(ctx context.Context, db *repo.DB, log *slog.Logger) (*Guard, error) {
	g := &Guard{db: db, log: log, refreshing: semaphore.NewWeighted(1)}
	g.keys.Store(&map[hash]*Key{})
	if err := g.refresh(ctx); err != nil {
		return nil, fmt.Errorf("read the API keys: %w", err)
	}
	return g, nil
}

// Run keeps the copy fresh until ctx ends.
func (g *Guard) Run(ctx context.Context) {
	ticks.Repeat(ctx, refreshInterval, func() error { return g.refresh(ctx) }, func(err error) {
		g.log.Warn("cannot read the API keys; the known ones still work", "error", err)
	})
}

// find returns nil for a secret that is no live key's. It asks the database before it says so.
func (g *Guard) find(ctx context.Context, secret string) (*Key, error) {
	sum := hashOf(secret)
	if key := (*g.keys.Load())[sum]; key != nil {
		return key, nil
	}
	if err := g.db.Reachable(); err != nil {
		return nil, err
	}
	err := g.refresh(ctx)
	return (*g.keys.Load())[sum], err
}

// refresh makes the copy at least as new as this call. Callers that wait together share one query,
// so a flood of wrong keys takes one connection.
func (g *Guard) refresh(ctx context.Context) error {
	asked := time.Now()
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	if err := g.refreshing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer g.refreshing.Release(1)
	if g.freshAsOf.After(asked) {
		return nil
	}

	began := time.Now()
	rows, err := ops.LiveKeys(ctx, g.db)
	if err != nil {
		return err
	}
	g.replace(rows)
	g.freshAsOf = began
	return nil
}

func (g *Guard) replace(rows []opsmodel.APIKey) {
	before, after := *g.keys.Load(), make(map[hash]*Key, len(rows))
	for _, row := range rows {
		after[hash(row.Hash)] = &Key{Name: row.Name, scopes: row.Scopes}
	}
	g.keys.Store(&after)
	for sum, key := range before {
		if after[sum] == nil {
			g.log.Info("API key revoked", "name", key.Name)
		}
	}
}
