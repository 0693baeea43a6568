// Package pgtest gives each test a database of its own on a real PostgreSQL 18. A test
// that cannot have one fails; it is never skipped.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/postgres"
)

var (
	shared    *sharedServer // set by Main
	databases atomic.Int64  // numbers their names
)

// Main runs a package's tests and exits. Call it from TestMain. The server behind Empty
// and FromTemplate starts on first use, and is removed at the end.
func Main(m *testing.M) {
	shared = &sharedServer{templates: map[string]func() (string, error){}}
	code := m.Run()
	if err := shared.remove(); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		code = 1
	}
	os.Exit(code)
}

// Empty returns the connection string of a new, empty database that lasts as long as t.
func Empty(t testing.TB) string {
	t.Helper()
	return clone(t, sharedFor(t), "template0")
}

// FromTemplate is like Empty, but the database is a copy of one that prepare filled.
// prepare runs once for each name in a process.
func FromTemplate(t testing.TB, name string, prepare func(connectionString string) error) string {
	t.Helper()
	server := sharedFor(t)
	template, err := shared.template(name, prepare)
	require.NoError(t, err, "prepare the template %q", name)
	return clone(t, server, template)
}

// Private starts a durable server for t alone, which t may stop, crash and restart.
func Private(t testing.TB) *postgres.Server {
	t.Helper()
	server, err := startEmpty(t.Context(), postgres.Options{
		Dir: folder(t),
		Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Crash()) }) // Nobody needs a last checkpoint.
	return server
}

func sharedFor(t testing.TB) *postgres.Server {
	t.Helper()
	require.NotNil(t, shared, "call pgtest.Main from TestMain")
	require.NoError(t, shared.start())
	return shared.server
}

func clone(t testing.TB, server *postgres.Server, template string) string {
	t.Helper()
	name, err := createDatabase(server, template)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, execute(server, "DROP DATABASE "+name+" WITH (FORCE)")) })
	return server.ConnectionString(name)
}

func createDatabase(server *postgres.Server, template string) (name string, err error) {
	name = fmt.Sprint("test_", databases.Add(1))
	return name, execute(server, "CREATE DATABASE "+name+" TEMPLATE "+template+" STRATEGY file_copy")
}

func execute(server *postgres.Server, sql string) error {
	ctx := context.Background() // A test's own has ended by the time it cleans up.
	conn, err := pgconn.Connect(ctx, server.ConnectionString("postgres"))
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(ctx, sql).Close(), conn.Close(ctx))
}
