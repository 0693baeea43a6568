//go:build unix

package postgres

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheClientThatBestSuitsTheServerIsChosen(t *testing.T) {
	binDirs := map[string]string{}
	for _, version := range []string{"17.2", "90.1", "92beta1"} {
		binDirs[version] = t.TempDir()
		writeScript(t, filepath.Join(binDirs[version], "pg_dump"), "echo 'pg_dump (PostgreSQL) "+version+"'")
	}
	t.Setenv("NEXUS_POSTGRES_BIN", "")
	t.Setenv("PATH", strings.Join([]string{binDirs["17.2"], binDirs["92beta1"], binDirs["90.1"]}, ":"))
	for server, want := range map[int]string{90: "90.1", 91: "92beta1", 93: "92beta1"} {
		path, err := Client(t.Context(), quiet, "pg_dump", Version, server)
		require.NoError(t, err)
		assert.Equal(t, binDirs[want], filepath.Dir(path), server)
	}
	_, err := Client(t.Context(), quiet, "pg_dump", 93, 93)
	require.ErrorContains(t, err, "needs pg_dump of PostgreSQL 93 or later")

	t.Setenv("NEXUS_POSTGRES_BIN", binDirs["17.2"])
	_, err = Client(t.Context(), quiet, "pg_dump", Version, Version)
	require.ErrorContains(t, err, "NEXUS_POSTGRES_BIN must name a folder with pg_dump of PostgreSQL 18 or later")
}
