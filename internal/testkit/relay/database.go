package relay

import (
	"bytes"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

// CommitReply marks PostgreSQL's reply to a COMMIT that has taken effect.
const CommitReply = "COMMIT\x00"

// ToDatabase returns a relay to a database, and the connection string that goes through it.
func ToDatabase(t testing.TB, database string) (*Relay, string) {
	config, err := pgconn.ParseConfig(database)
	require.NoError(t, err)
	r := New(t)
	r.SetTarget(pgconn.NetworkAddress(config.Host, config.Port))
	return r, fmt.Sprintf("postgres://%s:%s@%s/%s?sslmode=disable", config.User, config.Password, r.Addr, config.Database)
}

// EditReplies returns a connection string on which all that the database says passes through edit.
// A nil result cuts the connection.
func EditReplies(t testing.TB, database string, edit func([]byte) []byte) string {
	r, relayed := ToDatabase(t, database)
	r.edit.Store(&edit)
	return relayed
}

// LoseCommits returns a connection string that, while lose is above zero, is cut in place of
// the reply to a COMMIT. Each cut counts lose down.
func LoseCommits(t testing.TB, database string, lose *atomic.Int64) string {
	return EditReplies(t, database, func(reply []byte) []byte {
		if left := lose.Load(); left > 0 && bytes.Contains(reply, []byte(CommitReply)) && lose.CompareAndSwap(left, left-1) {
			return nil
		}
		return reply
	})
}
