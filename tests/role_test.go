package tests

import (
	"crypto/rand"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/postgres/pgtest"
	"github.com/nexus/nexus/repo/repotest"
)

// asNewRole returns a connection string for a role of its own, which the grants know as nexus_runtime.
func asNewRole(t *testing.T, database string, grants ...string) string {
	role := "role_" + strings.ToLower(rand.Text())
	statements := "CREATE ROLE nexus_runtime LOGIN;" + strings.Join(grants, ";")
	require.NoError(t, repotest.Open(t, database).Gorm(t.Context()).Exec(strings.ReplaceAll(statements, "nexus_runtime", role)).Error)
	return database + "&user=" + role
}

func TestTheDocumentedRolesMigrateServeAndRestoreWithNoDDLAtRunTime(t *testing.T) {
	t.Parallel()
	suffix := "_" + strings.ToLower(rand.Text())
	named := strings.NewReplacer("nexus_owner", "owner"+suffix, "nexus_runtime", "runtime"+suffix)
	prepare := func(roles string) (owner, runtime string) {
		database := pgtest.Empty(t)
		db := repotest.Open(t, database+"&application_name=psql").Gorm(t.Context())
		var name string
		require.NoError(t, db.Raw(`SELECT current_database()`).Scan(&name).Error)
		grants := strings.ReplaceAll(documented(t, "operating.md", "sql"), "DATABASE realm", "DATABASE "+name)
		require.NoError(t, db.Exec(named.Replace(roles+grants)).Error)
		return database + named.Replace("&user=nexus_owner"), database + named.Replace("&user=nexus_runtime")
	}
	owner, runtime := prepare("CREATE ROLE nexus_owner LOGIN; CREATE ROLE nexus_runtime LOGIN;")
	e := onDatabase(runtime)
	e.fail(t, "permission denied", "migrate")
	onDatabase(owner).succeed(t, "migrate")
	db := repotest.Open(t, runtime).Gorm(t.Context())
	for _, ddl := range []string{
		`CREATE TABLE realm.t ()`, `CREATE TABLE public.t ()`, `CREATE TEMPORARY TABLE t ()`, `CREATE SCHEMA s`,
		`DROP TABLE realm.items`, `TRUNCATE realm.items`, `ALTER TABLE realm.items ADD c int`,
	} {
		assert.ErrorContains(t, db.Exec(ddl).Error, "42501", ddl)
	}

	key := masterKey(t, runtime)
	play := func(e env) {
		node := e.serve(t)
		players := joinZone(t, node.addr, key).gather(2)
		players.advance(3)
		players.disperse()
		e.succeed(t, "verify")
		require.NoError(t, node.stop(syscall.SIGTERM))
		assert.NotRegexp(t, "WARN|ERROR", node.text())
	}
	play(e)
	e.succeed(t, "character", "list")

	file := backUp(t, onDatabase(owner))
	owner, runtime = prepare("")
	onDatabase(owner).succeed(t, "restore", file)
	play(onDatabase(runtime))
}
