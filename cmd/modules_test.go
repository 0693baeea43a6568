package cmd

import (
	"context"
	"errors"
	"testing"

	"github.com/go-gormigrate/gormigrate/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type badge struct{ ID int64 }

func (badge) TableName() string { return "social.badges" }

type chest struct{ ID int64 }

func (chest) TableName() string { return "game.chests" }

// inserting returns a module that stores one row as soon as it is ready.
func inserting[M entity.Model](schema string, side entity.Side) entity.Module {
	var model M
	return entity.Module{
		Schema: schema, Side: side, Models: []entity.Model{model},
		Migrations: []*gormigrate.Migration{{ID: "0001", Migrate: func(tx *gorm.DB) error {
			return tx.Exec(`CREATE TABLE ` + model.TableName() + ` (id bigserial PRIMARY KEY)`).Error
		}}},
		Ready: func(ctx context.Context, store *entity.Store) error {
			table, err := entity.TableOf[M](store)
			if err != nil {
				return err
			}
			return table.Upsert(ctx, new(M))
		},
	}
}

func TestEachModuleIsMigratedAndStoredOnItsOwnSide(t *testing.T) {
	realm, accounts, played := pgtest.Empty(t), pgtest.Empty(t), errors.New("played")
	t.Setenv("NEXUS_HOME", t.TempDir())
	t.Setenv("NEXUS_LISTEN", "127.0.0.1:0")
	t.Setenv("NEXUS_PERSISTENCE_CONNECTION_STRING", realm)
	t.Setenv("NEXUS_PERSISTENCE_ACCOUNT_CONNECTION_STRING", accounts)
	modules := []entity.Module{inserting[badge]("social", entity.Accounts), inserting[chest]("game", entity.Realm)}
	modules[0].Run = func(context.Context, *entity.Store) error { return played }
	run := func(command string) error {
		root := newRoot(modules)
		root.SetArgs([]string{command})
		root.SetOut(t.Output())
		root.SetErr(t.Output())
		return root.ExecuteContext(t.Context())
	}
	require.NoError(t, run("migrate"))
	require.ErrorIs(t, run("serve"), played)
	require.NoError(t, run("verify"))

	for database, tables := range map[string][2]string{realm: {"game.chests", "social.badges"}, accounts: {"social.badges", "game.chests"}} {
		db := repotest.Open(t, database).Gorm(t.Context())
		assert.EqualValues(t, 1, db.Exec(`TABLE `+tables[0]).RowsAffected)
		assert.ErrorContains(t, db.Exec(`TABLE `+tables[1]).Error, "does not exist")
	}
}
