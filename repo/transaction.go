package repo

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"gorm.io/gorm"
)

const (
	// attemptTimeout ends an attempt whose connection has gone silent. PostgreSQL's own
	// transaction timeout is shorter, and ends one that is merely slow.
	attemptTimeout = 35 * time.Second
	maxAttempts    = 6
)

// durableSettings is part of every transaction's settings: a server that does not wait for its disk and its
// standby's would confirm what a crash then loses, and one that hid its warnings would hide a cancelled
// wait for the standby. Settings are local, so they suit a transaction pooler.
const durableSettings = `set_config('synchronous_commit',
	CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, true),
	set_config('client_min_messages', 'warning', true)`

// timeoutSettings is part of them too. A node that freezes or is cut off in mid-transaction holds its
// rows against all other nodes, until PostgreSQL ends its session.
const timeoutSettings = `set_config('transaction_timeout', '30s', true), set_config('idle_in_transaction_session_timeout', '5s', true)`

const unitSettings = `SELECT set_config('lock_timeout', '2s', true), ` + timeoutSettings + `, ` + durableSettings + `, ` + migrationSetting

// A Tx is a unit of work: a GORM transaction that can also send batched statements.
// It is useless once the unit has ended.
type Tx struct {
	*gorm.DB
	conn *sql.Conn
}

// Transact runs work in a transaction, and commits it if work returns nil. Whatever the server's
// default, it is READ COMMITTED, so a statement that follows a lock sees what the last holder wrote.
//
// A transient failure runs the whole of work again, with backoff, so work must keep nothing from an
// earlier attempt. If the reply to COMMIT is lost it is not run again: the code is OutcomeUnknown.
func (db *DB) Transact(ctx context.Context, work func(tx Tx) error) error {
	return retry(ctx, func() error { return db.TransactOnce(ctx, work) })
}

// TransactOnce is Transact for a caller that does its own retrying.
func (db *DB) TransactOnce(ctx context.Context, work func(tx Tx) error) error {
	return db.transact(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted}, work)
}

// View runs work that only reads, and sees the database as of one moment.
func (db *DB) View(ctx context.Context, work func(tx Tx) error) error {
	return retry(ctx, func() error {
		return db.transact(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}, work)
	})
}

func (db *DB) transact(ctx context.Context, options *sql.TxOptions, work func(tx Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	return db.pinCurrent(ctx, func(conn *sql.Conn) error {
		// The transaction outlives ctx, since a COMMIT that is cancelled while it waits for a standby
		// reports success. Its statements do heed ctx.
		lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), attemptTimeout)
		defer cancel()
		tx := db.on(lasting, conn).Begin(options)
		if tx.Error != nil {
			return tx.Error
		}
		defer tx.Rollback()
		if err := tx.WithContext(ctx).Exec(unitSettings, db.known()).Error; err != nil {
			return err
		}
		if err := work(Tx{tx.WithContext(ctx), conn}); err != nil {
			return err
		}
		return commitError(tx.Commit().Error)
	})
}

// commitError tells a COMMIT that PostgreSQL refused from one whose fate is unknown.
func commitError(err error) error {
	server, answered := errors.AsType[*pgconn.PgError](err)
	if err == nil || errors.Is(err, pgx.ErrTxCommitRollback) || answered && server.SeverityUnlocalized == "ERROR" {
		return err
	}
	return &Error{Code: OutcomeUnknown, cause: err}
}

// Nest runs work behind a savepoint, so that its error undoes only its own writes.
// It is never retried: a transient failure must reach Transact, which starts over.
func (tx Tx) Nest(work func(tx Tx) error) error {
	if err := tx.Exec(`SAVEPOINT nested`).Error; err != nil {
		return classify(err)
	}
	err := work(tx)
	if err == nil {
		if err = tx.Exec(`RELEASE nested`).Error; err == nil {
			return nil
		}
	}
	// GORM's own nesting hides a failure to roll back, after which the caller would commit what it takes to be undone.
	if failure := tx.Exec(`ROLLBACK TO nested; RELEASE nested`).Error; failure != nil && !IsTransient(err) {
		err = failure
	}
	return classify(err)
}

// Send runs a batch of statements in one round trip.
func (tx Tx) Send(batch *pgx.Batch) error {
	return send(tx.Statement.Context, tx.conn, batch)
}

// Read runs queries outside a transaction, and again after a transient failure.
func (db *DB) Read(ctx context.Context, work func(db *gorm.DB) error) error {
	return retry(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
		defer cancel()
		return db.pinCurrent(ctx, func(conn *sql.Conn) error { return work(db.on(ctx, conn)) })
	})
}

// on returns a GORM session that stays on one connection.
func (db *DB) on(ctx context.Context, conn *sql.Conn) *gorm.DB {
	session := db.orm.Session(&gorm.Session{Context: ctx, NewDB: true})
	session.Statement.ConnPool = conn
	return session
}

func send(ctx context.Context, conn *sql.Conn, batch *pgx.Batch) error {
	return conn.Raw(func(driverConn any) error {
		return driverConn.(*stdlib.Conn).Conn().SendBatch(ctx, batch).Close()
	})
}

func retry(ctx context.Context, attempt func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = 10*time.Millisecond, 2
	var last error
	_, _ = backoff.Retry(ctx, func() (struct{}, error) {
		if last = attempt(); CodeOf(last).Transient() {
			return struct{}{}, last
		}
		return struct{}{}, nil
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxAttempts))
	return last
}

// A COMMIT that anyone cancels while it waits for a synchronous standby reports success, with only a
// warning. A failover would lose it, so it counts as unconfirmed. Its retry writes, and so waits again.

const waitCancelled = "wait for the standby cancelled"

var errWaitCancelled = errors.New("the commit was cancelled before the standby had confirmed it")

// noteCancelledWait recognises the warning by where it is raised, since its text is translated.
func noteCancelledWait(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.Routine == "SyncRepWaitForLSN" {
		conn.CustomData()[waitCancelled] = true
	}
}

// unconfirmed reports whether that warning has come since it was last asked.
func unconfirmed(conn *sql.Conn) (warned bool) {
	_ = conn.Raw(func(driverConn any) error { // fails only on a connection that has already given an error
		notes := driverConn.(*stdlib.Conn).Conn().PgConn().CustomData()
		_, warned = notes[waitCancelled]
		delete(notes, waitCancelled)
		return nil
	})
	return warned
}
