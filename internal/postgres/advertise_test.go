package postgres

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAdvertisedIsTheNewestServerStillRunning(t *testing.T) {
	home := t.TempDir()
	t.Setenv("NEXUS_HOME", home)
	expect := func(want string) {
		t.Helper()
		got, ok := Advertised()
		assert.Equal(t, want, got)
		assert.Equal(t, want != "", ok)
	}
	older := start(t, Options{Dir: t.TempDir()})
	expect("")

	require.NoError(t, older.Advertise())
	expect(older.ConnectionString("postgres"))

	newerDir := t.TempDir()
	newer, kill := startOwner(t, newerDir)
	expect(newer)

	kill()
	expect(older.ConnectionString("postgres"))

	require.NoError(t, older.Stop())
	expect("")
	left, err := os.ReadDir(filepath.Join(home, advertisementsDir))
	require.NoError(t, err)
	assert.Empty(t, left)

	start(t, Options{Dir: newerDir}) // It sees the killed owner's PostgreSQL out.
	expect("")
}
