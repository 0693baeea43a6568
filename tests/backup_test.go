package tests

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/postgres"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

func backUp(t *testing.T, e env, flags ...string) (file string) {
	file = filepath.Join(t.TempDir(), "realm.backup")
	e.succeed(t, append([]string{"backup", file}, flags...)...)
	return file
}

func TestALiveBackupIsOneMomentAndItsRestoreFencesWhatCameAfter(t *testing.T) {
	t.Parallel()
	database := repotest.Migrated(t)
	key := masterKey(t, database)
	before := joinZone(t, onDatabase(database).serve(t).addr, key)
	account := before.newAccount()
	alice := before.newCharacter(account)
	save, kept := before.play(alice), mintGold(account, 5)
	before.ok(before.Save(t.Context(), save(1)))
	before.ok(before.Transfer(t.Context(), kept))

	players := before.gather(4)
	players.advance(2)
	file := backUp(t, onDatabase(database))
	players.disperse()
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())

	lost, lostAccount := mintGold(account, 100), before.newAccount()
	before.ok(before.Transfer(t.Context(), lost))
	lostIDs, err := api.NewHostServiceClient(before.conn).TakeIds(t.Context(), &api.TakeIdsRequest{Count: 100_000})
	require.NoError(t, err)

	restored := onDatabase(pgtest.Empty(t))
	assert.Contains(t, restored.succeed(t, "restore", file), "hosts ended: 1, claims ended: 5")
	restored.succeed(t, "verify")
	after := joinZone(t, restored.serve(t).addr, key)
	for keys := range players.rounds {
		assert.GreaterOrEqual(t, after.gold(keys[0]), int64(2))
		assert.Contains(t, []int64{0, 1}, after.gold(keys[1])-after.gold(keys[0]), "a round's save comes just before its mint")
	}
	after.refused(api.Code_CLAIM_LOST)(after.Save(t.Context(), save(2)))
	after.refused(api.Code_HOST_ENDED)(after.Claim(t.Context(), &api.ClaimRequest{Host: before.host, Key: alice}))
	after.refused(api.Code_EXPIRED)(after.Transfer(t.Context(), lost))
	after.ok(after.Transfer(t.Context(), kept))
	assert.EqualValues(t, 5, after.gold(account))
	assert.EqualValues(t, 1, after.gold(alice))
	after.ok(after.Save(t.Context(), after.play(alice)(1)))
	assert.Greater(t, after.newAccount(), lostAccount)
	assert.Greater(t, after.newCharacter(account), lostIDs.First+100_000)
}

func TestRestoreRefusesADamagedFileAndADatabaseInUse(t *testing.T) {
	t.Parallel()
	source, database := onDatabase(repotest.Migrated(t)), pgtest.Empty(t)
	file, target := backUp(t, source), onDatabase(database)
	whole, err := os.ReadFile(file)
	require.NoError(t, err)
	flipped := slices.Clone(whole)
	flipped[len(flipped)/3] ^= 1
	for _, content := range [][]byte{nil, []byte("hello"), whole[:len(whole)/2], whole[:len(whole)-1], flipped, append(slices.Clone(whole), 0)} {
		damaged := filepath.Join(t.TempDir(), "damaged")
		require.NoError(t, os.WriteFile(damaged, content, 0o600))
		target.fail(t, "the file is damaged", "restore", damaged)
	}
	target.succeed(t, "restore", file) // so it was still empty
	target.fail(t, "is not empty", "restore", file)

	watched := pgtest.Empty(t)
	repotest.Open(t, watched)
	onDatabase(watched).fail(t, "stop every node", "restore", file)
}

func TestABackupThatFailsLeavesNoFileAndReplacesNone(t *testing.T) {
	t.Parallel()
	database, folder := repotest.Migrated(t), t.TempDir()
	onDatabase(database).fail(t, "exists already", "backup", backUp(t, onDatabase(database)))
	onDatabase(database).fail(t, "name a file", "backup", "-")
	onDatabase(pgtest.Empty(t)).fail(t, "holds nothing of nexus", "backup", filepath.Join(folder, "empty"))
	onDatabase(asNewRole(t, database)).fail(t, "permission denied", "backup", filepath.Join(folder, "denied"))
	reader := asNewRole(t, database, "GRANT USAGE ON SCHEMA realm TO nexus_runtime")
	onDatabase(reader).fail(t, "pg_dump: error", "backup", filepath.Join(folder, "partial"))
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestADatabaseRestoredByHandIsNotServedUntilItIsRecovered(t *testing.T) {
	t.Parallel()
	file, database := backUp(t, onDatabase(repotest.Migrated(t))), pgtest.Empty(t)
	programs, err := postgres.Programs(t.Context(), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	output, err := exec.Command(filepath.Join(programs, "pg_restore"), "--jobs=2", "--dbname", database, file).CombinedOutput()
	require.NoError(t, err, string(output))

	e := onDatabase(database)
	e.fail(t, "run `nexus recover`", "serve")
	e.fail(t, "run `nexus recover`", "account", "list")
	e.succeed(t, "recover")
	e.serve(t)
}

func TestBackupNeedsOnlyClientProgramsThatAreAsNewAsTheServer(t *testing.T) {
	t.Parallel()
	programs, err := postgres.Programs(t.Context(), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	clientsOf := func(version string) (variable string) {
		folder := t.TempDir()
		for _, name := range []string{"pg_dump", "pg_restore"} {
			script := fmt.Sprintf("#!/bin/sh\n[ \"$1\" = --version ] && exec echo '(PostgreSQL) %s'\nexec '%s' \"$@\"\n", version, filepath.Join(programs, name))
			// Another program writes it: a file that this one has open could be inherited by a parallel test's child, and be too busy to run.
			write := exec.Command("sh", "-c", `cat > "$0" && chmod +x "$0"`, filepath.Join(folder, name))
			write.Stdin = strings.NewReader(script)
			require.NoError(t, write.Run())
		}
		return "NEXUS_POSTGRES_BIN=" + folder
	}
	database := repotest.Migrated(t)
	file := backUp(t, onDatabase(database+"&keepalives=1&keepalives_idle=30&gssencmode=disable", clientsOf("18.1")))
	onDatabase(pgtest.Empty(t), clientsOf("18.1")).succeed(t, "restore", file)

	// Ahead of the catalog in the search path, a function of the same name can tell of a newer server.
	runSQL(t, database, `CREATE FUNCTION current_setting(name text) RETURNS text
		RETURN replace(pg_catalog.current_setting(name), pg_catalog.current_setting('server_version_num'), '190001')`)
	newer := database + "&search_path=public,pg_catalog"
	onDatabase(newer, clientsOf("18.1")).fail(t, "pg_dump of PostgreSQL 19 or later", "backup", "realm.backup")
	backUp(t, onDatabase(newer, clientsOf("19.1")))
}

func TestServeNoticesAChangedICUVersion(t *testing.T) {
	t.Parallel()
	database := repotest.Migrated(t)
	require.NoError(t, repotest.Open(t, database).Gorm(t.Context()).Exec(`UPDATE pg_collation SET collversion = '1.0' WHERE collname = 'nocase'`).Error)
	onDatabase(database).fail(t, "REINDEX INDEX realm.characters_name;", "serve")
}
