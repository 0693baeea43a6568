package repo

import (
	"context"
	"sync"
	"time"

	"github.com/nexus/nexus/internal/ticks"
)

const (
	probeInterval = 200 * time.Millisecond
	// probeTimeout is also the longest silence that counts as unbroken contact.
	probeTimeout = 3 * time.Second
)

// contact is what this process knows of its link to the database.
type contact struct {
	mu    sync.Mutex
	since time.Time // when the present stretch of contact began
	last  time.Time // the last good probe
	err   error     // of the last probe
}

func newContact() *contact {
	now := time.Now()
	return &contact{since: now, last: now}
}

func (c *contact) broke() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.since = time.Now()
}

func (c *contact) probed(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if err != nil || c.err != nil || now.Sub(c.last) > probeTimeout {
		c.since = now
	}
	c.last, c.err = now, err
}

// Watch probes the database until ctx ends, and calls changed when an outage begins or ends.
// A database that answers but takes no writes is in an outage too.
func (db *DB) Watch(ctx context.Context, changed func(err error)) {
	writes := &writeWatch{db: db}
	for range ticks.Every(ctx, probeInterval) {
		err := db.probe(ctx)
		if err == nil {
			err = writes.check(ctx)
		}
		if ctx.Err() != nil {
			return
		}
		before := db.Reachable()
		db.contact.probed(err)
		if (before == nil) != (err == nil) {
			changed(err)
		}
	}
}

// Reachable returns nil unless Watch has found an outage.
func (db *DB) Reachable() error {
	db.contact.mu.Lock()
	defer db.contact.mu.Unlock()
	return db.contact.err
}

// SteadyFor reports whether Watch has seen unbroken contact with the database for this long.
// Only then is a host's silence the host's own fault, and not an outage's.
func (db *DB) SteadyFor(d time.Duration) bool {
	db.contact.mu.Lock()
	defer db.contact.mu.Unlock()
	c := db.contact
	return c.err == nil && c.last.Sub(c.since) >= d && time.Since(c.last) <= probeTimeout
}
