package migrations_test

import (
	"testing"
	"testing/fstest"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/repo"
)

// game returns a module's schema: a table of pets, and then a migration for each pair of file name and SQL.
func game(more ...string) migrations.Schema {
	files := fstest.MapFS{"0001_pets.sql": {Data: []byte(`CREATE TABLE game.pets (id int); INSERT INTO game.pets VALUES (1), (2)`)}}
	for i := 0; i < len(more); i += 2 {
		files[more[i]] = &fstest.MapFile{Data: []byte(more[i+1])}
	}
	return migrations.Schema{Name: "game", Migrations: migrations.FromFiles(files, ".")}
}

// migrated returns the pool of a binary that has a schema, and has applied it.
func migrated(t *testing.T, database string, schema migrations.Schema) *repo.DB {
	t.Helper()
	db := repotest.Open(t, database)
	db.Knows(append(migrations.BuiltIn(), schema))
	_, err := schema.Apply(db.Gorm(t.Context()))
	require.NoError(t, err)
	return db
}

func write(t *testing.T, db *repo.DB, statement string) error {
	return db.TransactOnce(t.Context(), func(tx repo.Tx) error { return tx.Exec(statement).Error })
}

func TestOnlyABreakingMigrationStopsAnOlderBinary(t *testing.T) {
	t.Parallel()
	database, only := repotest.Migrated(t), []migrations.Schema{game()}
	older := migrated(t, database, game())
	migrated(t, database, game("0002_names.sql", `ALTER TABLE game.pets ADD name text`))
	require.NoError(t, migrations.RequireApplied(older.Gorm(t.Context()), only))
	require.NoError(t, write(t, older, `INSERT INTO game.pets VALUES (3)`))

	newer := migrated(t, database, game("0002_names.sql", "", "0003_mounts.breaking.sql", `UPDATE game.pets SET id = -id; CREATE TABLE game.mounts ()`))
	const message = "this binary is too old for the database, which has migration 0003_mounts.breaking of schema game"
	require.ErrorContains(t, migrations.RequireApplied(older.Gorm(t.Context()), only), message)
	require.ErrorIs(t, older.WatchMigrations(t.Context(), only), migrations.ErrTooOld)
	_, err := game().Apply(older.Gorm(t.Context()))
	require.ErrorIs(t, err, migrations.ErrTooOld)

	for _, statement := range []string{`INSERT INTO game.pets VALUES (4)`, `UPDATE game.pets SET id = 0`, `DELETE FROM game.mounts`} {
		err := write(t, older, statement)
		require.ErrorContains(t, err, message)
		require.Equal(t, repo.Unavailable, repo.CodeOf(err), "so that nothing is refused, and clients keep it")
		require.ErrorContains(t, older.Pipeline(t.Context(), repo.Writing, func(repo.Sender) (*pgx.Batch, error) {
			return &pgx.Batch{QueuedQueries: []*pgx.QueuedQuery{{SQL: statement}}}, nil
		}), message)

		require.NoError(t, write(t, newer, statement))
		require.NoError(t, older.Gorm(t.Context()).Exec(statement).Error, "an operator's own SQL")
	}
	require.NoError(t, write(t, repotest.Open(t, database), `DELETE FROM realm.notices`), "a nexus without the module")
}

func TestABreakingMigrationConvertsAWriteThatWasUnderWay(t *testing.T) {
	t.Parallel()
	database := repotest.Migrated(t)
	older := migrated(t, database, game())
	waiting, done := make(chan string, 1), make(chan error, 1)
	require.NoError(t, older.TransactOnce(t.Context(), func(tx repo.Tx) error {
		require.NoError(t, tx.Exec(`INSERT INTO game.pets VALUES (3)`).Error)
		go func() {
			_, err := game("0002_negate.breaking.sql", `UPDATE game.pets SET id = -id`).
				ApplyReporting(older.Gorm(t.Context()), func(sessions string) { waiting <- sessions })
			done <- err
			close(waiting)
		}()
		require.NotEmpty(t, <-waiting)
		return nil
	}))
	require.NoError(t, <-done)
	var ids []int
	require.NoError(t, older.Gorm(t.Context()).Raw(`SELECT id FROM game.pets`).Scan(&ids).Error)
	require.ElementsMatch(t, []int{-1, -2, -3}, ids)
}

func TestNoTableTakesAWriteFromTheFirstRelease(t *testing.T) {
	t.Parallel()
	db := repotest.Open(t, pgtest.Empty(t)).Gorm(t.Context())
	released := migrations.BuiltIn()
	for i, count := range []int{3, 6, 1, 1} {
		released[i].Migrations = released[i].Migrations[:count]
	}
	_, err := apply(db, released)
	require.NoError(t, err)
	var tables []string
	require.NoError(t, db.Raw(`SELECT relid::regclass::text FROM pg_stat_user_tables WHERE relname <> 'migrations'`).Scan(&tables).Error)
	require.NotEmpty(t, tables)

	_, err = apply(db, migrations.BuiltIn())
	require.NoError(t, err)
	for _, table := range tables {
		err := db.Exec(`SET LOCAL transaction_timeout = '30s'; SET LOCAL idle_in_transaction_session_timeout = '5s';
			SET LOCAL client_min_messages = warning; DELETE FROM ` + table).Error
		require.ErrorContains(t, err, migrations.ErrTooOld.Error(), table)
	}
}
