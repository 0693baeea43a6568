package repo

import (
	"database/sql"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// A COMMIT that anyone cancels while it waits for a synchronous standby reports success, with only a
// warning. A failover would lose it, so it counts as unconfirmed. Its retry writes, and so waits again.

const waitCancelled = "wait for the standby cancelled"

var errWaitCancelled = errors.New("the commit was cancelled before the standby had confirmed it")

// noteCancelledWait knows the warning by where it is raised, since its text is translated.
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

// CommitsStuck reports whether the outage that Watch has found is one of commits that wait. Reads still work then.
func (db *DB) CommitsStuck() bool { return errors.Is(db.Reachable(), errStalled) }
