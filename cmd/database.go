package cmd

import (
	"context"
	"errors"
	"slices"

	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/internal/postgres"
	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/recovery"
)

const setConnectionString = "no database is configured: set persistence.connection_string in nexus.yaml, or NEXUS_PERSISTENCE_CONNECTION_STRING"

// connectionString returns the configured database, or else that of a running `nexus dev`.
func (a *app) connectionString() (string, error) {
	if configured := a.config.Persistence.ConnectionString; configured != "" {
		return configured, nil
	}
	if dev, running := postgres.Advertised(); running && a.config.Persistence.AccountConnectionString == "" {
		return dev, nil
	}
	return "", errors.New(setConnectionString + ", or start `nexus dev`")
}

// withOneDatabase runs a command on the realm's database or on the accounts', whatever state the other is in.
func (a *app) withOneDatabase(ctx context.Context, accounts bool, run func(db *repo.DB, connectionString string) error) error {
	connectionString, err := a.oneConnectionString(accounts)
	if err != nil {
		return err
	}
	db, err := repo.Open(ctx, connectionString, 0)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := migrations.RequireKnown(db.Gorm(ctx), a.schemas); err != nil {
		return err
	}
	return run(db, connectionString)
}

// withAnyDatabase runs an operator's command on a realm that may not be migrated yet.
func (a *app) withAnyDatabase(ctx context.Context, run func(*repo.DB) error) (err error) {
	persistence := a.config.Persistence
	if persistence.ConnectionString, err = a.connectionString(); err != nil {
		return err
	}
	db, err := repo.OpenRealm(ctx, persistence, 0)
	if err != nil {
		return err
	}
	defer db.Close()
	return run(db)
}

// withDatabase runs an operator's command.
func (a *app) withDatabase(ctx context.Context, run func(*repo.DB) error) error {
	return a.withAnyDatabase(ctx, func(db *repo.DB) error {
		if err := recovery.RequireFit(ctx, db, a.databases(db)[0].schemas); err != nil {
			return err
		}
		return run(db)
	})
}

// A database has every built-in schema, and those of the modules on its side.
type database struct {
	side    entity.Side
	db      *repo.DB
	schemas []migrations.Schema
}

// databases returns the realm's, and then the accounts' if that is another.
func (a *app) databases(db *repo.DB) []database {
	on := func(side entity.Side, one *repo.DB) database {
		elsewhere := func(module entity.Module) bool { return db.SharesAccounts() && module.Side != side }
		return database{side, one, entity.Schemas(slices.DeleteFunc(slices.Clone(a.modules), elsewhere)...)}
	}
	if db.SharesAccounts() {
		return []database{on(entity.Realm, db), on(entity.Accounts, db.Accounts())}
	}
	return []database{on(entity.Realm, db)}
}
