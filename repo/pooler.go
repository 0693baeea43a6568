package repo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

const poolerTimeout = 5 * time.Second

// SharesSessions reports whether a pooler passes sessions from one client to another between transactions.
//
// A pooler does not tell its mode, so two clients take turns to ask which session they have. If it hands out
// the one freed last, they get the same. If it goes round them all, a client gets another when it asks twice.
func (db *DB) SharesSessions(ctx context.Context) (bool, error) {
	if !db.pooled {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, StartTimeout)
	defer cancel()
	var clients [2]*sql.Conn
	for i := range clients {
		conn, err := db.pool.Conn(ctx)
		if err != nil {
			return false, err
		}
		defer discard(conn) // or it would keep its session from others
		clients[i] = conn
	}
	const questions = 32 // enough that other traffic cannot hide it by chance
	var sessions [2]int
	for question := range questions {
		asker, pid := question/2%2, 0
		if err := clients[asker].QueryRowContext(ctx, `SELECT pg_backend_pid()`).Scan(&pid); err != nil {
			return false, fmt.Errorf("find out the pooler's mode: %w", err)
		}
		if pid == sessions[1-asker] || sessions[asker] != 0 && pid != sessions[asker] {
			return true, nil
		}
		sessions[asker] = pid
	}
	return false, nil
}

// behindPooler asks a session for its process id. A pooler greets its clients with one of its own making.
func behindPooler(ctx context.Context, config *pgx.ConnConfig) (bool, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, err
	}
	var pid uint32
	err = conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&pid)
	return pid != conn.PgConn().PID(), errors.Join(err, conn.Close(ctx))
}

// checkPooler finds at the start a pool that is too small, which otherwise shows only under load. A worker may wait for
// a block of ids inside its transaction, so with no session to spare they would all stall.
func checkPooler(ctx context.Context, pool *sql.DB, workers int) error {
	ctx, cancel := context.WithTimeout(ctx, poolerTimeout)
	defer cancel()
	needed := workers + 2
	for held := range needed {
		tx, err := pool.BeginTx(ctx, nil)
		if err != nil {
			return fmt.Errorf("the connection pooler gave %d of the %d transactions that nexus needs at once: set its pool_mode to transaction, "+
				"and let its pool size and max_client_conn allow %d connections for each node (%w)", held, needed, workers+Reserve, err)
		}
		defer func() { _ = tx.Rollback() }() // it wrote nothing
	}
	return nil
}
