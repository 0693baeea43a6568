package repo

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/nexus/nexus/internal/ticks"
	"github.com/nexus/nexus/models"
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
			err = db.checkProgress(ctx)
		}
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

var errReadOnly = errors.New("it has become read-only, so it is no longer the primary")

// probe checks that the database answers as a primary, and closes the connections that will never be answered.
func (db *DB) probe(ctx context.Context) error {
	suspects := db.sockets.suspects()
	working, err := db.busySessions(ctx, suspects)
	if err != nil {
		// With no room for a new connection, those that are open must be kept.
		if server, ok := errors.AsType[*pgconn.PgError](err); !ok || server.Code != stateTooManyConnections {
			db.sockets.retireAll()
		}
		return &Error{Code: Unavailable, cause: err}
	}
	for _, s := range suspects {
		// A pooler hides which session is whose, so there it takes a failed probe to give one up.
		if s.silent() && (db.pooled && s.retired() || !db.pooled && !slices.Contains(working, s.pid)) {
			db.sockets.retireAll()
			_ = s.Close() // its caller gets the error
		}
	}
	return nil
}

// busySessions returns the suspects whose silence has a reason, such as a slow statement, a lock or a
// wait for the standby. The sessions of the others are gone, or have long been waiting for us.
func (db *DB) busySessions(ctx context.Context, suspects []suspect) (working models.Array[int64], err error) {
	timeout := probeTimeout
	if db.Reachable() != nil {
		timeout += db.searchTime
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	pids := make(models.Array[int64], len(suspects))
	for i, s := range suspects {
		pids[i] = s.pid
	}
	var readOnly bool
	err = db.pool.QueryRowContext(ctx, `SELECT current_setting('transaction_read_only')::bool, ARRAY(
		SELECT s.pid::bigint FROM unnest($1::bigint[]) AS suspect, pg_stat_get_activity(suspect::int) AS s
		WHERE wait_event_type IS DISTINCT FROM 'Client' OR state_change > now() - interval '1s')::text`, pids).Scan(&readOnly, &working)
	if err == nil && readOnly {
		err = errReadOnly
	}
	return working, err
}
