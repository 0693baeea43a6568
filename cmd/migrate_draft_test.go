package cmd

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/migrations"
)

type firstPet struct {
	ID    int64 `gorm:"autoIncrement:false"`
	Name  *string
	Age   int32
	Order int64 `gorm:"default:3;check:\"order\" >= 0"`
	Mood  string
}

func (firstPet) TableName() string { return "zoo.pets" }

type secondPet struct {
	gorm.Model
	Name   string `gorm:"uniqueIndex"`
	Age    string
	Order  *int64
	Title  string `gorm:"default:it's new"`
	Weight float32
	Fed    time.Time
	Tricks []string `gorm:"serializer:json;type:jsonb"`
}

func (secondPet) TableName() string { return "zoo.pets" }

func TestDraftedMigrationsMakeTablesMatchTheirModelsAndKeepTheirRows(t *testing.T) {
	database, folder := repotest.Migrated(t), t.TempDir()
	t.Setenv("NEXUS_HOME", t.TempDir())
	t.Setenv("NEXUS_PERSISTENCE_CONNECTION_STRING", database)
	db := repotest.Open(t, database)
	run := func(model entity.Model, args ...string) (string, error) {
		var out strings.Builder
		root := newRoot([]entity.Module{{Schema: "zoo", Models: []entity.Model{model}, Migrations: migrations.FromFiles(os.DirFS(folder), ".")}})
		root.SetArgs(append([]string{"migrate"}, args...))
		root.SetOut(&out)
		root.SetErr(t.Output())
		err := root.ExecuteContext(t.Context())
		return out.String(), err
	}
	draftAndApply := func(model entity.Model, file string) {
		_, err := run(model, "draft", "--out", filepath.Join(folder, file))
		require.NoError(t, err)
		_, err = run(model, "draft")
		require.ErrorContains(t, err, "is pending")
		_, err = run(model)
		require.NoError(t, err)
	}

	draftAndApply(firstPet{}, "0001.sql")
	sql, err := run(firstPet{}, "draft")
	require.NoError(t, err)
	assert.Empty(t, sql)
	require.NoError(t, db.Gorm(t.Context()).Exec(`INSERT INTO zoo.pets (id, age, mood) VALUES (1, 7, 'calm')`).Error)
	require.ErrorContains(t, db.Gorm(t.Context()).Exec(`UPDATE zoo.pets SET "order" = -1`).Error, "check constraint")

	_, err = run(secondPet{}, "draft", "--out", filepath.Join(folder, "0001.sql"))
	require.ErrorIs(t, err, os.ErrExist)
	draftAndApply(secondPet{}, "0002.sql")
	sql, err = run(secondPet{}, "draft")
	require.NoError(t, err)
	_, statement, _ := strings.Cut(sql, "\n")
	assert.Equal(t, `-- ALTER TABLE "zoo"."pets" DROP COLUMN "mood";`+"\n", statement, "only what would lose data is left")
	require.NoError(t, db.Gorm(t.Context()).Exec(strings.TrimPrefix(statement, "-- ")).Error)
	differences, err := db.Differences(t.Context(), secondPet{})
	require.NoError(t, err)
	assert.Empty(t, differences)

	var pet secondPet
	require.NoError(t, db.Gorm(t.Context()).Take(&pet).Error)
	assert.Equal(t, []any{"", "7", int64(3), "it's new", true}, []any{pet.Name, pet.Age, *pet.Order, pet.Title, pet.Fed.IsZero()})
	assert.ErrorContains(t, db.Gorm(t.Context()).Create(&secondPet{Model: gorm.Model{ID: 2}}).Error, "unique constraint")
}
