package postgres

import (
	"context"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestScratchDatabaseIsSeparateAndDropsWhileInUse(t *testing.T) {
	t.Parallel()
	original := start(t, Options{Dir: t.TempDir()}).ConnectionString("postgres")
	require.NoError(t, execute(t.Context(), original, writeHero))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()

	scratch, drop, err := Scratch(ctx, original+"&keepalives=1")
	require.NoError(t, err)
	_, err = connect(t, strings.Replace(scratch, "&keepalives=1", "", 1)).Exec(ctx, writeHero)
	require.NoError(t, err)

	cancel()
	require.NoError(t, drop())
	require.ErrorContains(t, execute(t.Context(), scratch, "SELECT"), "does not exist")
	assert.Equal(t, "Ayla", queryText(t, original, readHero))
}

func TestScratchChangesOnlyTheDatabaseInEveryFormOfConnectionString(t *testing.T) {
	for _, original := range []string{
		"postgres://ayla:p%40ss@localhost:5433",
		"postgres://ayla:p%40ss@localhost:5433/realm",
		"postgres://ayla:p%40ss@localhost:5433/realm?",
		"postgresql://ayla:p%40ss@localhost:5433,localhost:5434/realm?sslmode=disable",
		"postgres://localhost:5433?dbname=realm&user=ayla&password=p%40ss",
		"host=localhost port=5433 user=ayla password=p@ss",
		"dbname='my realm' host=localhost port=5433 user=ayla password='p@ss'",
	} {
		changed, err := withDatabase(original, "scratch")
		require.NoError(t, err, original)
		config, err := pgconn.ParseConfig(changed)
		require.NoError(t, err, original)
		assert.Equal(t, "scratch", config.Database, original)
		assert.Equal(t, "ayla", config.User, original)
		assert.Equal(t, "p@ss", config.Password, original)
		assert.EqualValues(t, 5433, config.Port, original)
	}
}

func TestScratchNeverFallsBackOnTheRealDatabase(t *testing.T) {
	_, err := withDatabase("password=hunter2 dbname=realm application_name=", "scratch")
	require.ErrorContains(t, err, "a key with no value")
	assert.NotContains(t, err.Error(), "hunter2")
}
