package repo

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5"
)

// byIndex pins batched statements to the one plan that suits them all: an index probe for each
// element of an array. Left alone, the planner scans a table that was small when it last looked,
// and plans each batch anew.
const byIndex = `set_config('plan_cache_mode', 'force_generic_plan', true), set_config('jit', 'off', true),
	set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
	set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true)`

// A batch gives up on a lock quickly, since all of its requests wait with it.
const pipelineSettings = `SELECT set_config('lock_timeout', '100ms', true), ` + timeoutSettings + `, ` + durableSettings + `, ` + byIndex + `, ` + migrationSetting

// An Isolation is how a pipeline begins.
type Isolation string

// The isolations. Each statement of a writing pipeline sees all that was committed before it,
// and all statements of a reading one see the same moment.
const (
	Writing Isolation = `BEGIN ISOLATION LEVEL READ COMMITTED`
	Reading Isolation = `BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY`
)

// A Sender runs batches of statements inside a transaction. Tx and Pipeline are Senders.
type Sender interface {
	Send(batch *pgx.Batch) error
}

// A Pipeline is a transaction for the hot path. Its BEGIN travels with its first batch of
// statements and its COMMIT with its last, which saves a Tx's three further round trips.
type Pipeline struct {
	ctx   context.Context
	conn  *sql.Conn
	begin Isolation // "" once sent
	known string
}

// Pipeline runs work, and then sends the batch that it returns together with the COMMIT.
// It makes one attempt, and after an error the work may have committed or not.
func (db *DB) Pipeline(ctx context.Context, isolation Isolation, work func(Sender) (*pgx.Batch, error)) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	return db.pinCurrent(ctx, func(conn *sql.Conn) error {
		committed := false
		defer func() {
			if committed {
				return
			}
			if _, err := conn.ExecContext(ctx, `ROLLBACK`); err != nil {
				discard(conn)
			}
		}()
		pipeline := &Pipeline{ctx, conn, isolation, db.known()}
		last, err := work(pipeline)
		if err != nil {
			return err
		}
		last.Queue(`COMMIT`)
		err = pipeline.Send(last)
		committed = err == nil
		return err
	})
}

// Send runs a batch of statements in one round trip.
func (p *Pipeline) Send(batch *pgx.Batch) error {
	if p.begin != "" {
		opening := []*pgx.QueuedQuery{{SQL: string(p.begin)}, {SQL: pipelineSettings, Arguments: []any{p.known}}}
		batch.QueuedQueries, p.begin = append(opening, batch.QueuedQueries...), ""
	}
	return send(p.ctx, p.conn, batch)
}
