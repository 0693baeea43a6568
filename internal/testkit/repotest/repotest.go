// Package repotest gives each test a migrated database of its own.
package repotest

import (
	"context"
	_ "embed"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/repo"
)

// Migrated returns the connection string of a new database with every built-in migration applied.
// The package's TestMain must call pgtest.Main.
func Migrated(t testing.TB) string {
	t.Helper()
	return pgtest.FromTemplate(t, "migrated", Migrate)
}

// Migrate applies every built-in migration.
func Migrate(connectionString string) error {
	ctx := context.Background()
	db, err := repo.Open(ctx, connectionString, 0)
	if err != nil {
		return err
	}
	for _, schema := range migrations.BuiltIn() {
		if _, err := schema.Apply(db.Gorm(ctx)); err != nil {
			return errors.Join(err, db.Close())
		}
	}
	return db.Close()
}

// Open connects to a database until the test ends.
func Open(t testing.TB, connectionString string) *repo.DB {
	t.Helper()
	db, err := repo.Open(t.Context(), connectionString, 4)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// New connects to a new, migrated database.
func New(t testing.TB) *repo.DB {
	t.Helper()
	return Open(t, Migrated(t))
}

//go:embed bystanders.sql
var bystanders string

// WithBystanders is Migrated for a realm in which other people already play. A query that lacks
// a condition meets their rows, and the test fails at its end if any of those has changed.
func WithBystanders(t testing.TB) string {
	t.Helper()
	connectionString := pgtest.FromTemplate(t, "bystanders", func(connectionString string) error {
		if err := Migrate(connectionString); err != nil {
			return err
		}
		db, err := repo.Open(context.Background(), connectionString, 0)
		if err != nil {
			return err
		}
		return errors.Join(db.Gorm(context.Background()).Exec(bystanders).Error, db.Close())
	})
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		db, err := repo.Open(ctx, connectionString, 0)
		require.NoError(t, err)
		defer func() { require.NoError(t, db.Close()) }()
		var harmed []string
		require.NoError(t, db.Gorm(ctx).Raw(`SELECT * FROM bystanders.harmed()`).Scan(&harmed).Error)
		assert.Empty(t, harmed, "rows of bystanders were changed or deleted")
	})
	return connectionString
}
