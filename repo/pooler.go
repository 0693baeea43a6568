package repo

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

const poolerPatience = 5 * time.Second

// Pooled reports whether a pooler such as PgBouncer stands between this process and PostgreSQL.
func (db *DB) Pooled() bool { return db.pooled }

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

// checkPooler meets at the start what would otherwise come only under load. A worker may wait for
// a block of ids inside its transaction, so with no session to spare they would all stall.
func checkPooler(ctx context.Context, pool *sql.DB, workers int) error {
	ctx, cancel := context.WithTimeout(ctx, poolerPatience)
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
