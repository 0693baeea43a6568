package link

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

// CommitReply marks PostgreSQL's reply to a COMMIT that has taken effect.
const CommitReply = "COMMIT\x00"

// ToDatabase returns a link to a database, and the connection string that goes through it.
func ToDatabase(t testing.TB, connectionString string) (*Link, string) {
	config, err := pgconn.ParseConfig(connectionString)
	require.NoError(t, err)
	l := New(t)
	l.LeadTo(pgconn.NetworkAddress(config.Host, config.Port))
	return l, fmt.Sprintf("postgres://%s:%s@%s/%s?sslmode=disable", config.User, config.Password, l.Addr, config.Database)
}
