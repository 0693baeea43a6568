package server_test

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/server"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

func TestAStartThatTheDatabaseNeverAnswersEndsAndSaysWhy(t *testing.T) {
	t.Parallel()
	db := repotest.Open(t, repotest.Migrated(t))
	holder := db.Gorm(t.Context()).Begin()
	defer holder.Rollback()
	require.NoError(t, holder.Exec(`LOCK realm.counters`).Error)
	_, err := server.New(t.Context(), db, config.Default(), slog.New(slog.DiscardHandler))
	require.ErrorContains(t, err, "the database did not answer")
}
