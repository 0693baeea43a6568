package postgres

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPostgreSQLEndsWithItsKilledOwner(t *testing.T) {
	t.Setenv("NEXUS_HOME", t.TempDir())
	dir := t.TempDir()
	_, kill := startOwner(t, dir)
	cluster, err := os.Open(filepath.Join(dir, "pgdata"))
	require.NoError(t, err)
	defer func() { _ = cluster.Close() }()
	require.ErrorIs(t, syscall.Flock(int(cluster.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)

	kill()

	// This blocks until PostgreSQL's last process has gone.
	require.NoError(t, syscall.Flock(int(cluster.Fd()), syscall.LOCK_EX))
	assert.NoFileExists(t, filepath.Join(dir, "pgdata", "postmaster.pid"), "it shut down cleanly")
}

func TestOrphanedPostgreSQLIsStoppedByTheNextStart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	orphan := start(t, Options{Dir: dir})
	require.NoError(t, execute(t.Context(), orphan.ConnectionString("postgres"), writeHero))
	require.NoError(t, os.Remove(filepath.Join(dir, "nexus.lock"))) // as if its owner had died

	successor := start(t, Options{Dir: dir})

	<-orphan.postmaster.exited
	require.NoError(t, orphan.postmaster.err)
	assert.Equal(t, "Ayla", queryText(t, successor.ConnectionString("postgres"), readHero))
}

func TestRestartRecoversFromAKilledPostmaster(t *testing.T) {
	t.Parallel()
	server := start(t, Options{Dir: t.TempDir()})
	require.NoError(t, execute(t.Context(), server.ConnectionString("postgres"), writeHero))

	require.NoError(t, server.postmaster.signal(syscall.SIGKILL))

	require.NoError(t, server.Restart(t.Context()))
	assert.Equal(t, "Ayla", queryText(t, server.ConnectionString("postgres"), readHero))
}

func TestStalePidFileIsIgnoredEvenIfItsNumberWasReused(t *testing.T) {
	t.Parallel()
	bystander, server := start(t, Options{Dir: t.TempDir()}), start(t, Options{Dir: t.TempDir()})
	session := connect(t, bystander.ConnectionString("postgres"))
	require.NoError(t, server.Crash())
	stale := fmt.Appendln(nil, bystander.postmaster.cmd.Process.Pid)
	require.NoError(t, os.WriteFile(filepath.Join(server.clusterDir(), "postmaster.pid"), stale, 0o644))

	require.NoError(t, server.Restart(t.Context()))

	require.NoError(t, session.Ping(t.Context()))
}

func TestServerIsPrivateAndLeavesItsParentFolderAlone(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	require.NoError(t, os.Chmod(parent, 0o700))
	server := start(t, Options{Dir: filepath.Join(parent, "dev")})

	for _, dir := range []string{parent, server.dir, server.clusterDir(), server.address.socketDir} {
		info, err := os.Stat(dir)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o700), info.Mode().Perm(), dir)
	}
	assert.Empty(t, queryText(t, server.ConnectionString("postgres"), "SHOW listen_addresses"))
	group, err := syscall.Getpgid(server.postmaster.cmd.Process.Pid)
	require.NoError(t, err)
	assert.NotEqual(t, syscall.Getpgrp(), group, "Ctrl-C reaches our whole process group")

	require.NoError(t, server.Stop())
	assert.NoDirExists(t, server.address.socketDir)
}
