package tests

import (
	"net/http"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/migrations"
)

func TestTheFirstReleasesBinaryCannotWriteToAMigratedRealm(t *testing.T) {
	t.Parallel()
	program := os.Getenv("FIRST_RELEASE_BINARY")
	if program == "" {
		require.Empty(t, os.Getenv("CI"), "FIRST_RELEASE_BINARY is not set")
		t.Skip("FIRST_RELEASE_BINARY does not name a build of v0.1.0")
	}
	database := pgtest.Empty(t)
	e := onDatabase(database)
	old := func(args ...string) *exec.Cmd {
		cmd := e.command(t, args...)
		cmd.Path = program
		return cmd
	}
	require.NoError(t, old("migrate").Run())
	key := start(t, old("key", "create", "zone", "--scope", "game,signon")).await(`(nexus_\S+)\n`)
	running := &node{process: start(t, old("serve"))}
	running.addr = running.await(`msg=serving address=(\S+)`)
	register := func(name string) int {
		status, _ := callByJSON(t, running, key, "AccountService/CreateAccount", `{"username": "`+name+`"}`)
		return status
	}
	require.Equal(t, http.StatusOK, register("alice"))

	e.succeeds(t, "migrate")
	require.Equal(t, http.StatusServiceUnavailable, register("bob"))
	running.await(migrations.ErrTooOld.Error())
	for _, args := range [][]string{{"serve"}, {"recover"}, {"account", "lock", "alice"}} {
		p := start(t, old(args...))
		p.await(migrations.ErrTooOld.Error())
		require.Error(t, p.wait())
	}
	require.Len(t, newStage(t, database).numbers(`SELECT id FROM account.accounts WHERE locked_at IS NULL`), 1)
}

func TestNodesAndCommandsStopAtALaterReleasesBreakingMigration(t *testing.T) {
	t.Parallel()
	database := repotest.Migrated(t)
	e := onDatabase(database)
	running := e.serve(t)
	require.NoError(t, repotest.Open(t, database).Gorm(t.Context()).Exec(`INSERT INTO ops.migrations VALUES ('9999_later.breaking')`).Error)

	const message = "this binary is too old for the database, which has migration 9999_later.breaking of schema ops"
	require.Error(t, running.wait())
	require.Contains(t, running.text(), message)
	for _, args := range [][]string{{"serve"}, {"migrate"}, {"recover"}, {"account", "list"}} {
		output, err := e.run(t, args...)
		require.Error(t, err, args)
		require.Contains(t, output, message, args)
	}
	require.Regexp(t, `9999_later.breaking +applied by a newer binary`, e.succeeds(t, "migrate", "status"))
}
