package pgtest

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/postgres"
)

// SynchronousStandby starts a standby named db2, and returns once the primary's commits wait for it.
func SynchronousStandby(t testing.TB, primary *postgres.Server) *postgres.Server {
	t.Helper()
	standby, err := postgres.Start(t.Context(), postgres.Options{Dir: folder(t), StandbyOf: primary, Settings: map[string]string{"cluster_name": "db2"}})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, standby.Crash()) })
	require.NoError(t, execute(primary, `ALTER SYSTEM SET synchronous_standby_names = 'db2'`))
	require.NoError(t, execute(primary, `SELECT pg_reload_conf()`))
	require.Eventually(t, func() bool {
		return execute(primary, `DO $$ BEGIN ASSERT EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync'); END $$`) == nil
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
