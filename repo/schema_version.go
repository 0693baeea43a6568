package repo

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"gorm.io/gorm"

	"github.com/nexus/nexus/internal/ticks"
	"github.com/nexus/nexus/migrations"
)

// migrationSetting is part of every transaction's settings. It names the breaking migrations
// that this binary has, and the database refuses its writes if one is missing.
const migrationSetting = `set_config('` + migrations.KnownSetting + `', $1, true)`

var knownBuiltIn = migrations.Known(migrations.BuiltIn())

// Knows says which schemas this binary has, if more than the built-in ones. Call it before any transaction.
func (db *DB) Knows(schemas []migrations.Schema) {
	for _, one := range []*DB{db, db.Accounts()} {
		one.orm.Statement.Settings.Store(migrations.KnownSetting, migrations.Known(schemas))
	}
}

func (db *DB) known() string {
	if known, ok := db.orm.Get(migrations.KnownSetting); ok {
		return known.(string)
	}
	return knownBuiltIn
}

// WatchMigrations returns [migrations.ErrTooOld] once this binary is too old for one of the schemas, or nil when ctx ends.
func (db *DB) WatchMigrations(ctx context.Context, schemas []migrations.Schema) error {
	for range ticks.Every(ctx, time.Second) {
		if db.Reachable() != nil {
			continue
		}
		err := db.Read(ctx, func(orm *gorm.DB) error { return migrations.RequireKnown(orm, schemas) })
		if errors.Is(err, migrations.ErrTooOld) { // any other is for the probe to report
			return err
		}
	}
	return nil
}

// pinCurrent is pin, except that it is a transient failure if a statement was prepared before a migration changed its
// columns. The other connections have such statements too, so all are replaced, and the next attempt succeeds.
func (db *DB) pinCurrent(ctx context.Context, work func(*sql.Conn) error) error {
	return db.pin(ctx, func(conn *sql.Conn) error {
		err := work(conn)
		// The codes are shared with other faults and the texts are translated, so these are known by where they are
		// raised. The second is met behind a pooler, where only the statement's description is kept.
		server, ok := errors.AsType[*pgconn.PgError](err)
		if ok && (server.Routine == "RevalidateCachedQuery" || server.Routine == "PortalSetResultFormat") {
			db.sockets.retireAll()
			return &Error{Code: Contention, cause: server}
		}
		return err
	})
}
