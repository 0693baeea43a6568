package repo_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// newDatabase makes a database with one table, called notes.
func newDatabase(t *testing.T) string {
	t.Helper()
	connectionString := pgtest.Empty(t)
	exec(t, repotest.Open(t, connectionString), `CREATE TABLE notes (id integer PRIMARY KEY, edits integer NOT NULL DEFAULT 0)`)
	return connectionString
}

func newDB(t *testing.T) *repo.DB {
	t.Helper()
	return repotest.Open(t, newDatabase(t))
}

func exec(t *testing.T, db *repo.DB, sql string) {
	t.Helper()
	require.NoError(t, db.Gorm(t.Context()).Exec(sql).Error)
}

func note(tx repo.Tx, id int) error { return tx.Exec(`INSERT INTO notes VALUES (?)`, id).Error }

func notes(t *testing.T, db *repo.DB) (ids []int) {
	t.Helper()
	require.NoError(t, db.Read(t.Context(), func(db *gorm.DB) error { return db.Table("notes").Order("id").Pluck("id", &ids).Error }))
	return ids
}

// raise makes PostgreSQL answer with a SQLSTATE.
func raise(db *gorm.DB, state string) error {
	return db.Exec(`DO $$ BEGIN RAISE EXCEPTION USING ERRCODE = '` + state + `'; END $$`).Error
}
