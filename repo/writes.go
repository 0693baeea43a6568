package repo

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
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
	// unexplained is set by an error that may be one key's own, or everybody's.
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
