package postgres

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	writeHero = "CREATE TABLE heroes AS SELECT 'Ayla' AS name"
	readHero  = "SELECT name FROM heroes"
)

func TestServerIsDurableUnicodeAndTunable(t *testing.T) {
	t.Parallel()
	// Too long for a socket's path, and awkward to quote.
	dir := filepath.Join(t.TempDir(), "Zoë's realm", strings.Repeat("deep", 30))
	server := start(t, Options{Dir: dir, Settings: map[string]string{"max_connections": "20"}})

	for sql, want := range map[string]string{
		"SHOW fsync":                            "on",
		"SHOW synchronous_commit":               "on",
		"SHOW server_encoding":                  "UTF8",
		"SHOW max_connections":                  "20",
		"SELECT left(version(), 13)":            "PostgreSQL 18",
		`SELECT lower('É' COLLATE "und-x-icu")`: "é",
	} {
		assert.Equal(t, want, queryText(t, server.ConnectionString("postgres"), sql), sql)
	}
}

func TestCommittedDataSurvivesEveryKindOfRestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := start(t, Options{Dir: dir})
	address := server.ConnectionString("postgres")
	require.NoError(t, execute(t.Context(), address, writeHero))
	restart := func() (log string) {
		require.NoError(t, server.Restart(t.Context()))
		assert.Equal(t, "Ayla", queryText(t, address, readHero))
		content, err := os.ReadFile(server.logFile())
		require.NoError(t, err)
		return string(content)
	}

	require.NoError(t, server.Crash())
	require.Error(t, execute(t.Context(), address, readHero))
	assert.Contains(t, restart(), "automatic recovery")

	require.NoError(t, server.Stop())
	assert.NotContains(t, restart(), "automatic recovery")

	assert.NotContains(t, restart(), "automatic recovery", "a running server is stopped cleanly first")

	require.NoError(t, server.Stop())
	assert.Equal(t, "Ayla", queryText(t, start(t, Options{Dir: dir}).ConnectionString("postgres"), readHero))
}

func TestSecondStartOnAFolderIsRefusedAndHarmless(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := connect(t, start(t, Options{Dir: dir}).ConnectionString("postgres"))

	_, err := Start(t.Context(), Options{Dir: dir})

	require.ErrorContains(t, err, dir+" is in use by another nexus")
	require.NoError(t, first.Ping(t.Context()))
}

func TestFailedStartSaysWhyAndFreesTheFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := Start(t.Context(), Options{Dir: dir, Settings: map[string]string{"shared_buffers": "plenty"}})
	require.ErrorContains(t, err, `invalid value for parameter "shared_buffers"`)
	start(t, Options{Dir: dir})
}

func TestCancelledFirstStartLeavesNoHalfMadeDatabase(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()

	_, err := Start(ctx, Options{Dir: dir, Log: onMessage("creating a new database", cancel)})

	require.ErrorIs(t, err, context.Canceled)
	assert.NoDirExists(t, filepath.Join(dir, "pgdata"))
	assert.NoDirExists(t, filepath.Join(dir, "pgdata.new"))
	start(t, Options{Dir: dir})
}

func TestStartFollowsAKilledOwnerAtOnce(t *testing.T) {
	t.Setenv("NEXUS_HOME", t.TempDir())
	dir := t.TempDir()
	address, kill := startOwner(t, dir)
	require.NoError(t, execute(t.Context(), address, writeHero))

	kill()

	assert.Equal(t, "Ayla", queryText(t, start(t, Options{Dir: dir}).ConnectionString("postgres"), readHero))
}
