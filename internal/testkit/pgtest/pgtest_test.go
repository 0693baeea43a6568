package pgtest_test

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func connect(t *testing.T, connectionString string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), connectionString)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func TestEmptyDatabasesShareNothing(t *testing.T) {
	for range 2 {
		_, err := connect(t, pgtest.Empty(t)).Exec(t.Context(), "CREATE TABLE heroes ()")
		require.NoError(t, err)
	}
}

func TestDatabaseIsDroppedWithItsTestEvenWhileInUse(t *testing.T) {
	var connectionString string
	t.Run("owner", func(owner *testing.T) {
		connectionString = pgtest.Empty(owner)
		connect(t, connectionString)
	})
	_, err := pgx.Connect(t.Context(), connectionString)
	require.ErrorContains(t, err, "does not exist")
}

func TestTemplateIsPreparedOnceAndItsClonesAreIndependent(t *testing.T) {
	prepared := 0
	prepare := func(connectionString string) error {
		prepared++
		// The connection stays open, as a careless pool's would.
		_, err := connect(t, connectionString).Exec(t.Context(), "CREATE TABLE heroes AS SELECT 'Ayla' AS name")
		return err
	}
	name := t.TempDir() // new on each run of the test
	for range 3 {
		deleted, err := connect(t, pgtest.FromTemplate(t, name, prepare)).Exec(t.Context(), "DELETE FROM heroes")
		require.NoError(t, err)
		assert.EqualValues(t, 1, deleted.RowsAffected())
	}
	assert.Equal(t, 1, prepared)
}

func TestCrashingAPrivateServerLeavesTheSharedOneRunning(t *testing.T) {
	shared := connect(t, pgtest.Empty(t))
	server := pgtest.Private(t)
	private := connect(t, server.ConnectionString("postgres"))

	require.NoError(t, server.Crash())

	require.Error(t, private.Ping(t.Context()))
	require.NoError(t, shared.Ping(t.Context()))
}
