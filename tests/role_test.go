package tests

import (
	"crypto/rand"
	"errors"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

// asNewRole returns a connection string for a role of its own, which the grants know as nexus_runtime.
func asNewRole(t *testing.T, database string, grants ...string) string {
	role := "role_" + strings.ToLower(rand.Text())
	statements := "CREATE ROLE nexus_runtime LOGIN;" + strings.Join(grants, ";")
	require.NoError(t, repotest.Open(t, database).Gorm(t.Context()).Exec(strings.ReplaceAll(statements, "nexus_runtime", role)).Error)
	return database + "&user=" + role
}

// withDocumentedRoles sets up an empty database as the manual says, by an administrator who is no superuser.
func withDocumentedRoles(t *testing.T, database string) (owner, runtime string) {
	config, err := pgconn.ParseConfig(database)
	require.NoError(t, err)
	suffix := "_" + strings.ToLower(rand.Text())
	named := strings.NewReplacer("nexus_owner", "owner"+suffix, "nexus_runtime", "runtime"+suffix, "DATABASE realm", "DATABASE "+config.Database).Replace
	administrator := asNewRole(t, database+"&application_name=psql",
		"ALTER ROLE nexus_runtime CREATEROLE CREATEDB", "ALTER DATABASE "+config.Database+" OWNER TO nexus_runtime")
	runSQL(t, administrator, named("CREATE ROLE nexus_owner LOGIN; CREATE ROLE nexus_runtime LOGIN;"+documented(t, "operating.md", "sql")))
	return database + named("&user=nexus_owner"), database + named("&user=nexus_runtime")
}

// runSQL runs statements as psql would, in a session that no command takes for a node's.
func runSQL(t *testing.T, database, statements string) {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), database)
	require.NoError(t, err)
	require.NoError(t, errors.Join(conn.Exec(t.Context(), statements).Close(), conn.Close(t.Context())))
}

func TestTheDocumentedRolesMigrateServeAndRestoreWithNoDDLAtRunTime(t *testing.T) {
	t.Parallel()
	owner, runtime := withDocumentedRoles(t, pgtest.Empty(t))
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
	owner, runtime = withDocumentedRoles(t, pgtest.Empty(t))
	onDatabase(owner).succeed(t, "restore", file)
	play(onDatabase(runtime))
}

func TestTheOwnerRestoresABackupWithExtrasThatItCannotCreate(t *testing.T) {
	t.Parallel()
	const monitoring = `CREATE SCHEMA monitoring; GRANT USAGE ON SCHEMA monitoring TO PUBLIC; COMMENT ON SCHEMA monitoring IS 'for graphs';
		CREATE EXTENSION pg_stat_statements SCHEMA monitoring;`
	source := pgtest.Empty(t)
	owner, _ := withDocumentedRoles(t, source)
	require.NoError(t, repotest.Migrate(owner))
	runSQL(t, owner, `CREATE EXTENSION citext; CREATE TABLE guilds AS SELECT 'Owls'::citext AS name; CREATE PUBLICATION some_tables FOR TABLE guilds`)
	runSQL(t, source, monitoring+`CREATE VIEW slow AS SELECT query FROM monitoring.pg_stat_statements;
		CREATE PUBLICATION all_tables FOR ALL TABLES; COMMENT ON PUBLICATION all_tables IS 'for reports';
		CREATE FUNCTION on_ddl() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN END';
		CREATE EVENT TRIGGER audit ON ddl_command_end EXECUTE FUNCTION on_ddl()`)
	file := backUp(t, onDatabase(owner))
	restore := func(database string) (leftOut []string) {
		printed := onDatabase(database).succeed(t, "restore", file)
		runSQL(t, database, `DO $$ BEGIN ASSERT EXISTS (SELECT FROM guilds, pg_publication_tables WHERE name = 'OWLS' AND pubname = 'some_tables'); END $$`)
		return groups(`left out.* what="[A-Z ]+ \S+ (\w+)`, printed)
	}

	owner, _ = withDocumentedRoles(t, pgtest.Empty(t))
	assert.ElementsMatch(t, []string{"pg_stat_statements", "slow", "all_tables", "audit"}, restore(owner))

	prepared := pgtest.Empty(t)
	runSQL(t, prepared, monitoring)
	owner, _ = withDocumentedRoles(t, prepared)
	assert.ElementsMatch(t, []string{"all_tables", "audit"}, restore(owner))

	bySuperuser := pgtest.Empty(t)
	assert.Empty(t, restore(bySuperuser))
	runSQL(t, bySuperuser, `DROP VIEW slow; DROP PUBLICATION all_tables; DROP EVENT TRIGGER audit`)
}

func TestASubscriptionThatIsLeftOutKeepsItsPasswordOutOfTheLog(t *testing.T) {
	t.Parallel()
	source := repotest.Migrated(t)
	runSQL(t, source, `CREATE SUBSCRIPTION feed CONNECTION 'password=hunter2' PUBLICATION news WITH (connect = false, slot_name = NONE)`)
	defer runSQL(t, source, `DROP SUBSCRIPTION feed`) // or its database could not be dropped
	owner, _ := withDocumentedRoles(t, pgtest.Empty(t))
	printed := onDatabase(owner).succeed(t, "restore", backUp(t, onDatabase(source)))
	assert.Contains(t, printed, `why="permission denied to create subscription"`)
	assert.NotContains(t, printed, "hunter2")
}

func TestNoTableIsLeftOutForWantOfAnExtension(t *testing.T) {
	t.Parallel()
	source, target := repotest.Migrated(t), pgtest.Empty(t)
	runSQL(t, source, `CREATE EXTENSION earthdistance CASCADE; CREATE TABLE places AS SELECT ll_to_earth(1, 2) AS spot`)
	file := backUp(t, onDatabase(source))
	owner, _ := withDocumentedRoles(t, target)
	onDatabase(owner).fail(t, "cannot create (earthdistance), have an administrator create it first", "restore", file)
	runSQL(t, target, `CREATE EXTENSION earthdistance CASCADE`)
	onDatabase(owner).succeed(t, "restore", file)
	runSQL(t, owner, `DO $$ BEGIN ASSERT EXISTS (SELECT FROM places); END $$`)
}
