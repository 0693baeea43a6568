package repo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/nexus/nexus/models/realm"
)

const (
	trialInterval = time.Second
	// stallLimit is how long a commit may wait for the standby or the disk.
	stallLimit = 3 * time.Second
	// recoveryTime is how long writes must not have failed for their outage to end. It is longer than the
	// queue's longest backoff, so a save that still cannot be written keeps the outage going.
	recoveryTime = 2 * time.Second
)

var errStalled = errors.New("commits are stuck, waiting for the synchronous standby or the disk")

// failures holds what PostgreSQL has answered on any connection since the probe last looked.
type failures struct {
	diskFull atomic.Pointer[pgconn.PgError]
	// unexplained is set by an error that may concern one key or all of them.
	unexplained atomic.Bool
}

func (f *failures) note(err *pgconn.PgError) {
	switch {
	case err.Code == stateDiskFull:
		f.diskFull.Store(err)
	case err.SeverityUnlocalized == "ERROR" && !aboutValues(err.Code):
		f.unexplained.Store(true)
	}
}

// writeWatch decides whether a database that answers also takes writes. While nothing fails it writes nothing.
//
// A full disk is an outage at once, though the writes that happen to fit still succeed. Any other
// error, such as a lack of memory or of rights, is one only if a trial write fails too.
type writeWatch struct {
	db       *DB
	err      error // why writes fail, or nil
	wasFull  bool  // in this outage
	failedAt time.Time
	triedAt  time.Time
}

// check returns why writes fail, or nil.
func (w *writeWatch) check(ctx context.Context) error {
	seen := &w.db.sockets.failures
	switch full := seen.diskFull.Swap(nil); {
	case full != nil:
		w.wasFull = true
		w.fail(writesFail(full))
	case w.stalled(ctx):
		w.fail(writesFail(errStalled))
	case time.Since(w.triedAt) < trialInterval:
	case seen.unexplained.Swap(false) || w.err != nil:
		w.try(ctx)
	}
	return w.err
}

func (w *writeWatch) try(ctx context.Context) {
	recovered, bytes := time.Since(w.failedAt) >= recoveryTime, 0
	if recovered && w.wasFull {
		bytes = roomNeeded
	}
	w.triedAt = time.Now()
	if err := w.db.tryWriting(ctx, bytes); err != nil {
		w.fail(err)
	} else if recovered {
		w.err, w.wasFull = nil, false
	}
}

func (w *writeWatch) fail(err error) { w.err, w.failedAt = err, time.Now() }

func (w *writeWatch) stalled(ctx context.Context) bool {
	if errors.Is(w.err, errStalled) {
		// A commit that is given up is followed by one that has not waited long yet. Only prompt ones end the outage.
		return w.db.commitsStalled(ctx, recoveryTime/4)
	}
	return len(w.db.sockets.suspects()) > 0 && w.db.commitsStalled(ctx, stallLimit)
}

// commitsStalled reports whether a commit has been waiting for longer than limit. A trial cannot tell, as it never commits.
func (db *DB) commitsStalled(ctx context.Context, limit time.Duration) (stalled bool) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	err := db.pool.QueryRowContext(ctx, `SELECT EXISTS (SELECT FROM pg_stat_activity
		WHERE datname = current_database() AND query ILIKE 'commit' AND wait_event IN ('SyncRep', 'WalSync', 'WalWrite', 'WALWrite')
		AND state_change < now() - make_interval(secs => $1))`, limit.Seconds()).Scan(&stalled)
	return err == nil && stalled // whether the database answers is for the probe to say
}

// CommitsStuck reports whether the outage that Watch has found is one of commits that wait. Reads still work then.
func (db *DB) CommitsStuck() bool { return errors.Is(db.Reachable(), errStalled) }

// roomNeeded is how much a trial write stores to show that the disk is not full. A small row proves
// nothing, since it fits in a page that is there already.
const roomNeeded = 256 << 10

var errUndoTrial = errors.New("the trial is over")

// TryWriting returns an error if the database would fail anybody's save now. It stores nothing.
func (db *DB) TryWriting(ctx context.Context) error {
	if db.commitsStalled(ctx, stallLimit) {
		return writesFail(errStalled)
	}
	return db.tryWriting(ctx, roomNeeded)
}

// tryWriting writes a made-up character to the tables that saves, trades and pulses write, and
// rolls it back. No other work touches those rows, so whatever makes this fail would make every save fail.
func (db *DB) tryWriting(ctx context.Context, bytes int) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	id, name, now := math.MaxInt64-mathrand.Int64N(1<<60), rand.Text(), time.Now()
	noise := make([]byte, bytes) // which cannot be compressed
	_, _ = rand.Read(noise)      // never fails
	updated := []any{
		&realm.Host{ID: id, Name: name, StartedAt: now, LapsesAt: now},
		&realm.Key{ID: id, AccountID: id, Kind: realm.KindCharacter},
		&realm.Character{ID: id, AccountID: id, Name: name},
		&realm.Item{ID: id, HolderID: id, Count: 1, Definition: name},
		&realm.Component{Entry: realm.Entry{KeyID: id, Name: name}, Version: 1},
	}
	appended := []any{
		&realm.LedgerEntry{At: now, TargetID: id, Amount: 1, Kind: realm.LedgerCurrency, Asset: name},
		// Real receipts are small, so hardly any space lies free where PostgreSQL keeps a large one.
		&realm.Receipt{ID: uuid.New(), Answer: noise},
	}
	err := db.Workers().TransactOnce(ctx, func(tx Tx) error {
		for _, row := range append(updated, appended...) {
			if err := tx.Create(row).Error; err != nil {
				return err
			}
		}
		for _, row := range updated {
			if err := tx.Updates(row).Error; err != nil {
				return err
			}
		}
		return errUndoTrial
	})
	server, answered := errors.AsType[*pgconn.PgError](err)
	if errors.Is(err, errUndoTrial) || answered && aboutValues(server.Code) { // such as an operator's own constraint
		return nil
	}
	if classified, ok := errors.AsType[*Error](err); ok {
		err = classified.cause
	}
	return writesFail(err)
}

func writesFail(cause error) error {
	return &Error{Code: Unavailable, cause: fmt.Errorf("it takes no writes: %w", cause)}
}
