package repotest

import (
	"context"
	_ "embed"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/repo"
)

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
