// Package repo opens the database, runs units of work, classifies their errors and hands out ids.
// The packages below it hold the SQL, one for each kind of transaction.
package repo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"golang.org/x/sync/semaphore"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/nexus/nexus/internal/connstring"
)

// The pool holds one connection for each worker, plus this reserve. Each share has its own
// semaphore, so a flood of sign-ons can starve neither the workers nor a pulse.
const (
	directConnections = 6
	urgentConnections = 3
	probeConnections  = 1
	// Reserve is how many connections the pool holds beyond the workers'.
	Reserve = directConnections + urgentConnections + probeConnections
)

const connectTimeout = 3 * time.Second

// DB is a connection pool to one database.
type DB struct {
	accounts *DB // nil unless they have a database of their own
	orm      *gorm.DB
	pool     *sql.DB
	gate     *semaphore.Weighted // nil for workers, whose number is their limit
	urgent   *semaphore.Weighted
	contact  *contact
	progress *progress
	pooled   bool
	sockets  *sockets
	// searchTime is how long it may take to get past the hosts that are silent, to the last.
	searchTime time.Duration
}

// Open connects to PostgreSQL 18 or later, with a pool sized for this many workers.
func Open(ctx context.Context, connectionString string, workers int) (*DB, error) {
	// Of several hosts, this finds the primary.
	return open(ctx, connectionString, workers, pgconn.ValidateConnectTargetSessionAttrsReadWrite)
}

// OpenToRead is Open for a command that writes nothing. If no host takes writes, a standby will do.
func OpenToRead(ctx context.Context, connectionString string) (*DB, error) {
	db, err := Open(ctx, connectionString, 0)
	if errors.Is(err, pgconn.ErrReadOnlyConnection) {
		return open(ctx, connectionString, 0, nil)
	}
	return db, err
}

// open connects to the first host that passes the connection string's target_session_attrs, or validate if it has none.
func open(ctx context.Context, connectionString string, workers int, validate pgconn.ValidateConnectFunc) (*DB, error) {
	config, err := connstring.Parse(connectionString)
	if err != nil {
		return nil, err
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	if config.ValidateConnect == nil {
		config.ValidateConnect = validate
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = applicationName(workers)
	}
	config.OnNotice = noteCancelledWait
	searchTime := time.Duration(len(config.Fallbacks)) * config.ConnectTimeout
	ctx, cancel := context.WithTimeout(ctx, StartTimeout+searchTime)
	defer cancel()
	pooled, err := behindPooler(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("connect to PostgreSQL: %w", err)
	}
	if pooled {
		// A named statement would stay behind on a session that the next transaction does not get.
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}

	sockets, options := watchSockets(config)
	pool := stdlib.OpenDB(*config, options...)
	pool.SetMaxOpenConns(workers + Reserve)
	pool.SetMaxIdleConns(workers + Reserve)
	orm, err := gorm.Open(postgres.New(postgres.Config{Conn: pool}), &gorm.Config{
		Logger:                 logger.Discard, // GORM's logger prints bound values
		SkipDefaultTransaction: true,
		DisableAutomaticPing:   true,
		// PostgreSQL keeps microseconds, and a row must read back as it was created.
		NowFunc: func() time.Time { return time.Now().Truncate(time.Microsecond) },
	})
	if err == nil {
		err = checkServer(orm.WithContext(ctx))
	}
	if err == nil && pooled {
		err = checkPooler(ctx, pool, workers)
	}
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return &DB{
		orm: orm, pool: pool, contact: newContact(), progress: &progress{}, pooled: pooled,
		sockets: sockets, searchTime: searchTime,
		gate:   semaphore.NewWeighted(directConnections),
		urgent: semaphore.NewWeighted(urgentConnections),
	}, nil
}

// StartTimeout bounds what comes before Watch, when nothing else would notice a connection that has gone silent.
const StartTimeout = 20 * time.Second

// NodeName is the application_name of a serving node's sessions.
const NodeName = "nexus"

func applicationName(workers int) string {
	if workers == 0 {
		return NodeName + " command"
	}
	return NodeName
}

// Close closes the pool.
func (db *DB) Close() error {
	err := db.pool.Close()
	if errors.Is(err, net.ErrClosed) { // A statement that was cancelled has closed its connection already.
		err = nil
	}
	if db.accounts != nil {
		return errors.Join(db.accounts.Close(), err)
	}
	return err
}

// Gorm returns the bare pool, with no connection limit, timeout or retry. It is for migrations and maintenance.
func (db *DB) Gorm(ctx context.Context) *gorm.DB { return db.orm.WithContext(ctx) }

// Urgent returns the pool's share for what must not wait behind other calls: pulses and id blocks.
func (db *DB) Urgent() *DB { return db.limitedBy(db.urgent) }

// Workers returns the pool's share for the queue's workers.
func (db *DB) Workers() *DB { return db.limitedBy(nil) }

func (db *DB) limitedBy(gate *semaphore.Weighted) *DB {
	share := *db
	share.gate = gate
	return &share
}

// pin runs work on one connection, and classifies its error.
func (db *DB) pin(ctx context.Context, work func(*sql.Conn) error) error {
	if db.Rewound() {
		return errRewound
	}
	if db.gate != nil {
		if err := db.gate.Acquire(ctx, 1); err != nil {
			return err
		}
		defer db.gate.Release(1)
	}
	conn, err := db.pool.Conn(ctx)
	if err == nil {
		defer func() { _ = conn.Close() }() // fails only if the connection is already gone
		err = work(conn)
		if unconfirmed(conn) {
			err = &Error{Code: OutcomeUnknown, cause: errWaitCancelled}
		}
	}
	err = classify(err)
	if CodeOf(err) == Unavailable {
		db.contact.broke()
		if conn != nil {
			discard(conn)
		}
	}
	return err
}
