// Package pgtest gives each test a database of its own on a real PostgreSQL 18. A test
// that cannot have one fails; it is never skipped.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/postgres"
	"github.com/nexus/nexus/internal/testkit/ramdisk"
)

// The state of the one server that a test process shares.
var (
	sharedDir string           // set by Main
	shared    *postgres.Server // set by startShared
	databases atomic.Int64     // numbers their names

	mu        sync.Mutex
	templates = map[string]func() (database string, err error){}
)

// Main runs a package's tests and exits. Call it from TestMain. The server behind Empty
// and FromTemplate starts on first use, and is removed at the end.
func Main(m *testing.M) {
	ramdisk.Use()
	sharedDir = filepath.Join(os.TempDir(), "nexus-pgtest-"+rand.Text())
	code := m.Run()
	var err error
	if shared != nil {
		err = shared.Crash()
	}
	if err := errors.Join(err, os.RemoveAll(sharedDir)); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		code = 1
	}
	os.Exit(code)
}

var startShared = sync.OnceValue(func() (err error) {
	if sharedDir == "" {
		return errors.New("call pgtest.Main from TestMain")
	}
	shared, err = startEmpty(context.Background(), postgres.Options{
		Dir: sharedDir,
		// No test crashes this server, so it need not wait for the disk.
		Settings: map[string]string{"fsync": "off", "full_page_writes": "off", "shared_buffers": "128MB"},
	})
	return err
})

// Empty returns the connection string of a new, empty database that lasts as long as t.
func Empty(t testing.TB) string {
	t.Helper()
	return clone(t, "template0")
}

// FromTemplate is like Empty, but the database is a copy of one that prepare filled.
// prepare runs once for each name in a process.
func FromTemplate(t testing.TB, name string, prepare func(connectionString string) error) string {
	t.Helper()
	mu.Lock()
	if templates[name] == nil {
		templates[name] = sync.OnceValues(func() (string, error) { return buildTemplate(prepare) })
	}
	build := templates[name]
	mu.Unlock()
	template, err := build()
	require.NoError(t, err, "prepare the template %q", name)
	return clone(t, template)
}

// Private starts a durable server for t alone, which t may stop, crash and restart.
func Private(t testing.TB) *postgres.Server {
	t.Helper()
	server, err := startEmpty(t.Context(), postgres.Options{Dir: t.TempDir(), Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Crash()) }) // Nobody needs a last checkpoint.
	return server
}

func buildTemplate(prepare func(string) error) (string, error) {
	database, err := createDatabase("template0")
	if err != nil {
		return "", err
	}
	if err := prepare(shared.ConnectionString(database)); err != nil {
		return "", err
	}
	// A database with sessions cannot be copied, and prepare may have left a pool open.
	return database, shared.Exec(context.Background(), fmt.Sprintf(`
		ALTER DATABASE %[1]s ALLOW_CONNECTIONS false;
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '%[1]s'`, database))
}

func clone(t testing.TB, template string) string {
	t.Helper()
	name, err := createDatabase(template)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, shared.Exec(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)")) })
	return shared.ConnectionString(name)
}

func createDatabase(template string) (name string, err error) {
	if err := startShared(); err != nil {
		return "", err
	}
	name = fmt.Sprint("test_", databases.Add(1))
	return name, shared.Exec(context.Background(), "CREATE DATABASE "+name+" TEMPLATE "+template+" STRATEGY file_copy")
}

// SynchronousStandby starts a standby named db2, and returns once the primary's commits wait for it.
func SynchronousStandby(t testing.TB, primary *postgres.Server) *postgres.Server {
	t.Helper()
	standby, err := postgres.Start(t.Context(), postgres.Options{Dir: t.TempDir(), StandbyOf: primary, Settings: map[string]string{"cluster_name": "db2"}})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, standby.Crash()) })
	require.NoError(t, primary.Exec(t.Context(), `ALTER SYSTEM SET synchronous_standby_names = 'db2'`))
	require.NoError(t, primary.Exec(t.Context(), `SELECT pg_reload_conf()`))
	require.Eventually(t, func() bool {
		return primary.Exec(t.Context(), `DO $$ BEGIN ASSERT EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync'); END $$`) == nil
	}, time.Minute, 10*time.Millisecond)
	return standby
}

// Either returns a connection string that names both servers.
func Either(t testing.TB, first, second *postgres.Server) string {
	t.Helper()
	a, err := pgconn.ParseConfig(first.ConnectionString("postgres"))
	require.NoError(t, err)
	b, err := pgconn.ParseConfig(second.ConnectionString("postgres"))
	require.NoError(t, err)
	return fmt.Sprintf("host=%s,%s port=%d,%d user=%s password='%s' dbname=%s sslmode=disable", a.Host, b.Host, a.Port, b.Port, a.User, a.Password, a.Database)
}
