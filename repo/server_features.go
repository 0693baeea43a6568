package repo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"gorm.io/gorm"

	"github.com/nexus/nexus/models"
)

// A Server is what a backup or a restore must know of the PostgreSQL that it has reached.
type Server struct {
	Version  int // the major one
	ReadOnly bool
	// ReplayedAt is the time of the last commit that a standby has, if it is one and knows.
	ReplayedAt *time.Time
	Schemas    models.Array[string] `gorm:"type:text[]"`
}

// Server describes the server, and this database on it.
func (db *DB) Server(ctx context.Context) (server Server, err error) {
	err = db.Read(ctx, func(db *gorm.DB) error {
		return db.Raw(`SELECT current_setting('server_version_num')::int / 10000 AS version,
			current_setting('transaction_read_only')::bool AS read_only,
			CASE WHEN pg_is_in_recovery() THEN pg_last_xact_replay_timestamp() END AS replayed_at,
			ARRAY(SELECT nspname FROM pg_namespace)::text AS schemas`).Scan(&server).Error
	})
	return server, err
}

// CanHaveExtension reports whether an extension is there already, or this role can create it. It tries,
// and undoes that, because a managed PostgreSQL has rules of its own that no catalog shows.
func (db *DB) CanHaveExtension(ctx context.Context, name string) (bool, error) {
	tx, err := db.pool.BeginTx(ctx, nil)
	if err != nil {
		return false, err
	}
	_, err = tx.ExecContext(ctx, `CREATE EXTENSION IF NOT EXISTS `+pgx.Identifier{name}.Sanitize()+` CASCADE`)
	if _, refused := errors.AsType[*pgconn.PgError](err); refused {
		return false, tx.Rollback()
	}
	return true, errors.Join(err, tx.Rollback())
}

// checkServer fails if this PostgreSQL lacks something that nexus needs.
func checkServer(db *gorm.DB) error {
	var server struct {
		Version  int
		ICU      bool
		Encoding string
	}
	err := db.Raw(`SELECT current_setting('server_version_num')::int AS version,
		EXISTS (SELECT FROM pg_collation WHERE collprovider = 'i') AS icu,
		current_setting('server_encoding') AS encoding`).Scan(&server).Error
	switch {
	case err != nil:
		return fmt.Errorf("connect to PostgreSQL: %w", err)
	case server.Version < 18_0000:
		return fmt.Errorf("the server is PostgreSQL %d: upgrade it to 18 or later", server.Version/1_0000)
	case !server.ICU:
		return errors.New("this PostgreSQL has no ICU collations, which names need: use a build with ICU")
	case server.Encoding != "UTF8":
		return fmt.Errorf("the database's encoding is %s: create it with ENCODING 'UTF8'", server.Encoding)
	}
	return nil
}
