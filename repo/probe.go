package repo

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/nexus/nexus/models"
)

var errReadOnly = errors.New("it has become read-only, so it is no longer the primary")

// probe checks that the database answers as a primary, and ends the connections that wait in vain.
func (db *DB) probe(ctx context.Context) error {
	suspects := db.sockets.suspects()
	working, err := db.askAfter(ctx, suspects)
	if err != nil {
		// With no room for a new connection, those that are open are precious.
		if server, ok := errors.AsType[*pgconn.PgError](err); !ok || server.Code != stateTooManyConnections {
			db.sockets.doubt()
		}
		return &Error{Code: Unavailable, cause: err}
	}
	for _, s := range suspects {
		// A pooler hides which session is whose, so there it takes a failed probe to give one up.
		if s.silent() && (db.pooled && s.doubtful() || !db.pooled && !slices.Contains(working, s.pid)) {
			db.sockets.doubt()
			_ = s.Close() // its caller gets the error
		}
	}
	return nil
}

// askAfter returns the suspects whose silence has a reason, such as a slow statement, a lock or a
// wait for the standby. The sessions of the others are gone, or have long been waiting for us.
func (db *DB) askAfter(ctx context.Context, suspects []suspect) (working models.Array[int64], err error) {
	patience := probeTimeout
	if db.Reachable() != nil {
		patience += db.searchTime
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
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
