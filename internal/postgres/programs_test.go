//go:build unix

package postgres

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

var quiet = slog.New(slog.DiscardHandler)

// publicDir is a temporary folder that PostgreSQL's account can enter.
func publicDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "nexus-test-") //nolint:usetesting // Another user must be able to enter it.
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	require.NoError(t, os.Chmod(dir, 0o755))
	return dir
}

func writeScript(t *testing.T, path, script string) {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+script+"\n"), 0o755))
	require.NoError(t, os.Chmod(path, 0o755)) // whatever the umask
}

func fakePrograms(t *testing.T, version string) (binDir string) {
	t.Helper()
	binDir = publicDir(t)
	for _, program := range []string{"postgres", "initdb"} {
		writeScript(t, filepath.Join(binDir, program), "echo '"+program+" (PostgreSQL) "+version+"'")
	}
	return binDir
}

// fakeConda makes the PATH hold only a conda that runs script, with the prefix as $5.
func fakeConda(t *testing.T, script string) {
	t.Helper()
	dir := t.TempDir()
	writeScript(t, filepath.Join(dir, "conda"), script)
	t.Setenv("PATH", dir)
}

func TestChosenProgramsComeBeforeThePath(t *testing.T) {
	chosen := fakePrograms(t, "18.1 (Debian 18.1-1)")
	t.Setenv("NEXUS_POSTGRES_BIN", chosen)
	t.Setenv("PATH", fakePrograms(t, "18.6"))
	binDir, err := Programs(t.Context(), quiet)
	require.NoError(t, err)
	assert.Equal(t, chosen, binDir)
}

func TestChosenProgramsMustBePostgreSQL18(t *testing.T) {
	for chosen, want := range map[string]string{
		fakePrograms(t, "15.18"): "(PostgreSQL) 15.18",
		publicDir(t):             "has no program named postgres",
	} {
		t.Setenv("NEXUS_POSTGRES_BIN", chosen)
		_, err := Programs(t.Context(), quiet)
		assert.ErrorContains(t, err, "NEXUS_POSTGRES_BIN")
		assert.ErrorContains(t, err, want)
	}
}

func TestOtherVersionsOnThePathArePassedOver(t *testing.T) {
	installed := fakePrograms(t, "18.6")
	t.Setenv("NEXUS_POSTGRES_BIN", "")
	t.Setenv("PATH", fakePrograms(t, "17.2")+":"+installed)
	binDir, err := Programs(t.Context(), quiet)
	require.NoError(t, err)
	assert.Equal(t, installed, binDir)
}

func TestRacingCallersInstallOnceFromCondaForgeAlone(t *testing.T) {
	calls := filepath.Join(t.TempDir(), "calls")
	fakeConda(t, `echo "$@" >> `+calls+`; umask 077; mkdir "$5"; cp -R `+fakePrograms(t, "18.6")+` "$5/bin"`)
	c := cache{dir: publicDir(t), log: quiet}

	var callers errgroup.Group
	for range 4 {
		callers.Go(func() error {
			binDir, err := c.programs(t.Context())
			assert.Equal(t, filepath.Join(c.dir, "postgresql-18", "bin"), binDir)
			return err
		})
	}
	require.NoError(t, callers.Wait())

	made, err := os.ReadFile(calls)
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(string(made), "\n"))
	assert.Contains(t, string(made), "--override-channels --channel conda-forge postgresql=18")
}

func TestFailedInstallationSaysWhyAndIsDoneAgain(t *testing.T) {
	c := cache{dir: publicDir(t), log: quiet}
	install := `mkdir "$5" && cp -R ` + fakePrograms(t, "18.6") + ` "$5/bin"`

	fakeConda(t, install+"; echo 'the disk is full' >&2; exit 1")
	_, err := c.programs(t.Context())
	require.ErrorContains(t, err, "the disk is full")

	fakeConda(t, install)
	installed := false
	c.log = onMessage("installing PostgreSQL 18", func() { installed = true })
	_, err = c.programs(t.Context())
	require.NoError(t, err)
	assert.True(t, installed)
}

func TestWithoutCondaOnlyThePinnedDownloadIsAccepted(t *testing.T) {
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Regexp(t, `^/18\.[0-9.]+/postgresql-18\..*\.tar\.gz$`, r.URL.Path)
		_, _ = w.Write([]byte("not the pinned archive"))
	}))
	defer mirror.Close()
	t.Setenv("PATH", t.TempDir())

	_, err := cache{dir: publicDir(t), log: quiet, mirror: mirror.URL}.programs(t.Context())

	require.ErrorContains(t, err, "SHA-256 mismatch")
}
