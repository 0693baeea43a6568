package repo

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/nexus/nexus/models/realm"
)

// ErrRewound is why a node refuses all work after its database has lost confirmed writes, as it does when it returns to a disk snapshot.
var ErrRewound = errors.New("the database has gone back in time, so its ids and claims may repeat: run `nexus recover`")

var errRewound = &Error{Code: Unavailable, cause: ErrRewound}

// A milestone is how far a database's history has got. A recovery starts a new history.
type milestone struct{ recoveredAt, nextID int64 }

func (m milestone) before(other milestone) bool {
	return m.recoveredAt < other.recoveredAt || m.recoveredAt == other.recoveredAt && m.nextID < other.nextID
}

// progress is the latest milestone that this process has seen.
type progress struct {
	mu      sync.Mutex
	seen    milestone
	rewound atomic.Bool
}

func (p *progress) latest() milestone {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.seen
}

func (p *progress) reach(m milestone) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.seen.before(m) {
		p.seen = m
	}
}

const recoveredAt = `(SELECT value FROM realm.counters WHERE name = '` + realm.RecoveredAt + `')`

// Rewound reports whether the database is known to have gone back in time, and to need a recovery.
func (db *DB) Rewound() bool { return db.progress.rewound.Load() }

// MarkRewound has every node refuse work until the database has been recovered. It returns ErrRewound, or why it could not.
func (db *DB) MarkRewound(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	db.progress.rewound.Store(true)
	// A recovery that this process has not yet seen has already dealt with it.
	_, err := db.pool.ExecContext(ctx, `UPDATE realm.counters SET value = 0 WHERE name = $1 AND value <> 0 AND `+recoveredAt+` <= $2`,
		realm.Home, db.progress.latest().recoveredAt)
	return &Error{Code: Unavailable, cause: errors.Join(ErrRewound, err)}
}

// checkProgress fails on a database that is marked, that was restored, or that is behind what this process has seen of it.
func (db *DB) checkProgress(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	seen, now, home := db.progress.latest(), milestone{}, false
	err := db.pool.QueryRowContext(ctx, `SELECT `+recoveredAt+`, value, (SELECT value = realm.home() FROM realm.counters WHERE name = $2)
		FROM realm.counters WHERE name = $1`, realm.NextID, realm.Home).Scan(&now.recoveredAt, &now.nextID, &home)
	switch {
	case err != nil && !db.Rewound():
		return nil // A migration may hold the table. Whether the database is away is for the probe to say.
	case err == nil && home && now.before(seen):
		return db.MarkRewound(ctx)
	case err != nil || !home:
		db.progress.rewound.Store(true)
		return errRewound
	}
	db.progress.reach(now)
	db.progress.rewound.Store(false)
	return nil
}
