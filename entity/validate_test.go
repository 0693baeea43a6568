package entity_test

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/go-gormigrate/gormigrate/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/models/realm"
)

type (
	Loose  struct{ ID int64 }
	Rival  struct{ ID int64 }
	Absent struct{ ID int64 }
	Hooked struct{ ID int64 }
	Named  struct {
		ID string
	}
	Tangle struct {
		ID    int64
		Home  Spot
		Path  []int
		Extra map[string]int `gorm:"type:jsonb"`
	}
)

func (Loose) TableName() string           { return "loose" }
func (Rival) TableName() string           { return "game.chests" }
func (Absent) TableName() string          { return "game.absent" }
func (Hooked) TableName() string          { return "game.hooked" }
func (Named) TableName() string           { return "game.named" }
func (Tangle) TableName() string          { return "game.tangles" }
func (*Hooked) BeforeSave(*gorm.DB) error { return nil }

func TestStartUpNamesEveryFaultAtOnce(t *testing.T) {
	t.Parallel()
	database := newDatabase(t)
	exec(t, database, `ALTER TABLE game.chests ALTER gold TYPE integer, DROP label;
		ALTER SEQUENCE game.deeds_id_seq OWNED BY NONE`)
	faulty, thief := game, social
	faulty.Models = []entity.Model{Chest{}, &Chest{}, Deed{}, Loose{}, Absent{}, Hooked{}, Named{}, Tangle{}, nil}
	faulty.Ready = func(context.Context, *entity.Store) error { return errors.New("it was told ready") }
	thief.Models = []entity.Model{Rival{}, Curio{}}

	_, err := entity.Open(t.Context(), configFor(database), logFor(t), faulty, thief,
		entity.Module{Schema: "social"}, entity.Module{Schema: "realm"}, entity.Module{Schema: "Bad Name", Side: 7})
	for _, fault := range []string{
		"Chest is listed twice", "table loose of entity_test.Loose is unqualified", "game.absent does not exist",
		"Hooked has a GORM save", "Named needs one integer primary key", "unlike this <nil>",
		"Tangle.Home is not mapped", "Tangle.Path is not mapped", "Tangle.Extra is not mapped",
		"table game.chests has two owners", "game.curios of entity_test.Curio is outside",
		`"social": another module owns`, `"realm": this schema belongs to nexus`, `"Bad Name": a schema's name`, "neither Realm nor Accounts",
		"game.chests.gold is integer", "game.chests.label is in the model but not in the table", "game.deeds.id owns no sequence",
	} {
		assert.ErrorContains(t, err, fault)
	}
	assert.NotContains(t, err.Error(), "told ready")
}

func TestMigrationsAreValidatedWithoutADatabase(t *testing.T) {
	t.Parallel()
	require.NoError(t, entity.Validate(social, game))
	bare, repeated := game, social
	bare.Migrations, repeated.Migrations = nil, append(append(ddl(""), ddl("")...), nil)
	err := entity.Validate(bare, repeated)
	assert.ErrorContains(t, err, "has models but no migrations")
	assert.ErrorContains(t, err, "migration 0001 is listed twice")
	assert.ErrorContains(t, err, "Migrations[2] needs an ID")
}

func TestOpenDoesNotMigrate(t *testing.T) {
	t.Parallel()
	_, err := entity.Open(t.Context(), configFor(repotest.Migrated(t)), logFor(t), game)
	require.ErrorContains(t, err, "migration 0001 of schema game is pending")
}

func TestAModulesBreakingMigrationStopsOnlyOlderBuilds(t *testing.T) {
	t.Parallel()
	database, newer := newDatabase(t), game
	open := func(module entity.Module) *entity.Store {
		store, err := entity.Open(t.Context(), configFor(database), logFor(t), module)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, store.Close(context.Background())) })
		return store
	}
	older := open(game)
	newer.Migrations = append(slices.Clone(game.Migrations), &gormigrate.Migration{
		ID: "0002" + migrations.Breaking, Migrate: func(*gorm.DB) error { return nil },
	})
	_, err := migrations.Schema{Name: newer.Schema, Migrations: newer.Migrations}.Apply(repotest.Open(t, database).Gorm(t.Context()))
	require.NoError(t, err)

	require.ErrorIs(t, older.Run(t.Context()), migrations.ErrTooOld)
	_, err = entity.Open(t.Context(), configFor(database), logFor(t), game)
	require.ErrorIs(t, err, migrations.ErrTooOld)
	require.ErrorContains(t, tableOf[Chest](t, older).Upsert(t.Context(), &Chest{ID: 1}), migrations.ErrTooOld.Error())
	require.NoError(t, tableOf[Chest](t, open(newer)).Upsert(t.Context(), &Chest{ID: 1}))
}

func TestModulesHearReadyInOrderAndStoppedInReverse(t *testing.T) {
	t.Parallel()
	var heard []string
	listening := func(module entity.Module, answer error) entity.Module {
		module.Ready = func(context.Context, *entity.Store) error {
			heard = append(heard, module.Schema+" ready")
			return answer
		}
		module.Stopped = func() { heard = append(heard, module.Schema+" stopped") }
		return module
	}
	c := configFor(newDatabase(t))
	store, err := entity.Open(t.Context(), c, logFor(t), listening(social, nil), listening(game, nil))
	require.NoError(t, err)
	require.NoError(t, store.Close(t.Context()))
	require.NoError(t, store.Close(t.Context()))
	assert.Equal(t, []string{"social ready", "game ready", "game stopped", "social stopped"}, heard)

	heard = nil
	_, err = entity.Open(t.Context(), c, logFor(t), listening(game, nil), listening(social, assert.AnError))
	require.ErrorIs(t, err, assert.AnError)
	assert.Equal(t, []string{"game ready", "social ready", "game stopped"}, heard)
}

func TestOneFailedLoopEndsTheOthers(t *testing.T) {
	t.Parallel()
	patient, failing := game, social
	patient.Run = func(ctx context.Context, _ *entity.Store) error {
		<-ctx.Done()
		return ctx.Err()
	}
	failing.Run = func(context.Context, *entity.Store) error { return assert.AnError }
	store, err := entity.Open(t.Context(), configFor(newDatabase(t)), logFor(t), patient, failing)
	require.NoError(t, err)
	require.ErrorIs(t, store.Run(t.Context()), assert.AnError)
	require.NoError(t, store.Close(t.Context()))
}

func TestNoModuleIsReadyOnARestoredDatabaseThatIsNotRecovered(t *testing.T) {
	t.Parallel()
	database := newDatabase(t)
	exec(t, database, `UPDATE realm.counters SET value = value + 1 WHERE name = '`+realm.Home+`'`)
	_, err := entity.Open(t.Context(), configFor(database), logFor(t), game)
	require.ErrorContains(t, err, "nexus recover")
}

func TestModulesNeedNoRightsBeyondReadingAndWritingRows(t *testing.T) {
	t.Parallel()
	database, role := newDatabase(t), "role_"+strings.ToLower(rand.Text())
	exec(t, database, strings.ReplaceAll(`CREATE ROLE runtime LOGIN IN ROLE pg_read_all_data;
		GRANT INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA realm, game TO runtime;
		GRANT USAGE ON ALL SEQUENCES IN SCHEMA realm, game TO runtime`, "runtime", role))
	v := claimVault(t, open(t, configFor(database+"&user="+role)), entity.WorldOptions{})
	require.NoError(t, v.chests.Upsert(t.Context(), &Chest{}))
	v.add(&Chest{ID: 2})
	assert.Equal(t, 1, v.written())
}
