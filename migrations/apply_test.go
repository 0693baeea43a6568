package migrations_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-gormigrate/gormigrate/v2"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"gorm.io/gorm"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/content"
	"github.com/nexus/nexus/models/ops"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func apply(db *gorm.DB, schemas []migrations.Schema) (applied []string, err error) {
	for _, schema := range schemas {
		ids, err := schema.Apply(db)
		if err != nil {
			return nil, err
		}
		applied = append(applied, ids...)
	}
	return applied, nil
}

func everyID() (ids []string) {
	for _, schema := range migrations.BuiltIn() {
		for _, migration := range schema.Migrations {
			ids = append(ids, migration.ID)
		}
	}
	return ids
}

func requireModelsMatch(t *testing.T, db *repo.DB) {
	t.Helper()
	require.NoError(t, migrations.RequireApplied(db.Gorm(t.Context()), migrations.BuiltIn()))
	models := slices.Concat(account.Models(), realm.Models(), ops.Models(), content.Models())
	differences, err := db.Differences(t.Context(), models...)
	require.NoError(t, err)
	require.Empty(t, differences)

	var modelled, tables []string
	for _, model := range models {
		modelled = append(modelled, model.TableName())
	}
	require.NoError(t, db.Gorm(t.Context()).
		Raw(`SELECT schemaname || '.' || relname FROM pg_stat_user_tables WHERE relname <> 'migrations'`).Scan(&tables).Error)
	require.ElementsMatch(t, modelled, tables)
}

func orders(schemas []migrations.Schema) (all [][]migrations.Schema) {
	if len(schemas) == 1 {
		return [][]migrations.Schema{schemas}
	}
	for i, last := range schemas {
		for _, order := range orders(slices.Concat(schemas[:i], schemas[i+1:])) {
			all = append(all, append(order, last))
		}
	}
	return all
}

func TestSchemasMigrateInAnyOrderToWhatTheModelsSay(t *testing.T) {
	t.Parallel()
	for _, order := range orders(migrations.BuiltIn()) {
		var names []string
		for _, schema := range order {
			names = append(names, schema.Name)
		}
		t.Run(strings.Join(names, " "), func(t *testing.T) {
			t.Parallel()
			db := repotest.Open(t, pgtest.Empty(t))
			_, err := apply(db.Gorm(t.Context()), order)
			require.NoError(t, err)
			requireModelsMatch(t, db)
		})
	}
}

func TestEightRacingMigratorsAllSucceedAndEachMigrationRunsOnce(t *testing.T) {
	t.Parallel()
	database := pgtest.Empty(t)
	applied, start := make([][]string, 8), make(chan struct{})
	var migrators errgroup.Group
	for i := range applied {
		db := repotest.Open(t, database).Gorm(t.Context())
		// A snapshot taken before the lock would hide the winner's work.
		require.NoError(t, db.Exec(`SET default_transaction_isolation = 'repeatable read'`).Error)
		migrators.Go(func() (err error) {
			<-start
			applied[i], err = apply(db, migrations.BuiltIn())
			return err
		})
	}
	close(start)
	require.NoError(t, migrators.Wait())
	require.ElementsMatch(t, everyID(), slices.Concat(applied...))
	requireModelsMatch(t, repotest.Open(t, database))
}

func TestAMigratorKilledMidwayLeavesWhatTheNextCompletes(t *testing.T) {
	t.Parallel()
	db := repotest.Open(t, pgtest.Empty(t))
	doomed := migrations.BuiltIn()
	doomed[1].Migrations = slices.Insert(doomed[1].Migrations, 2, &gormigrate.Migration{
		ID:      "killed",
		Migrate: func(tx *gorm.DB) error { return tx.Exec(`SELECT pg_terminate_backend(pg_backend_pid())`).Error },
	})
	_, err := apply(db.Gorm(t.Context()), doomed)
	require.ErrorContains(t, err, "migrate realm")
	require.EqualError(t, migrations.RequireApplied(db.Gorm(t.Context()), migrations.BuiltIn()),
		"migration 0001_keys of schema realm is pending: run `nexus migrate`")

	applied, err := apply(db.Gorm(t.Context()), migrations.BuiltIn())
	require.NoError(t, err)
	require.Equal(t, everyID()[len(doomed[0].Migrations):], applied)
	requireModelsMatch(t, db)
}

func TestAnUpgradeRunsOnlyWhatIsPending(t *testing.T) {
	t.Parallel()
	db := repotest.Open(t, pgtest.Empty(t))
	older := migrations.BuiltIn()
	for i := range older {
		older[i].Migrations = older[i].Migrations[:1]
	}
	first, err := apply(db.Gorm(t.Context()), older)
	require.NoError(t, err)
	rest, err := apply(db.Gorm(t.Context()), migrations.BuiltIn())
	require.NoError(t, err)
	require.ElementsMatch(t, everyID(), slices.Concat(first, rest))
	requireModelsMatch(t, db)

	again, err := apply(db.Gorm(t.Context()), migrations.BuiltIn())
	require.NoError(t, err)
	require.Empty(t, again)
}
