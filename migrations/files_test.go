package migrations_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/migrations"
)

func TestAGamesFileRunsAsItsEditorSavedItOrIsNamed(t *testing.T) {
	t.Parallel()
	db := repotest.Open(t, pgtest.Empty(t)).Gorm(t.Context())
	files := fstest.MapFS{"sql/0001_pets.sql": {
		Data: []byte("\ufeffCREATE TABLE game.pets (\r\n  traits jsonb CHECK (traits ? 'tame' AND traits @> '{}')\r\n);\r\n"),
	}}
	applied, err := migrations.Schema{Name: "game", Migrations: migrations.FromFiles(files, "sql")}.Apply(db)
	require.NoError(t, err)
	require.Equal(t, []string{"0001_pets"}, applied)

	files["sql/0002_mounts.sql"] = &fstest.MapFile{Data: []byte("CREATE TABEL game.mounts ()")}
	_, err = migrations.Schema{Name: "game", Migrations: migrations.FromFiles(files, "sql")}.Apply(db)
	require.ErrorContains(t, err, "sql/0002_mounts.sql: ")
}
