package repo_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
)

func TestOpenRefusesAServerThatCannotKeepThePromises(t *testing.T) {
	t.Parallel()
	// Ahead of the catalog in the search path, a function of the same name can tell of another server.
	const olderVersion = `CREATE FUNCTION current_setting(name text) RETURNS text
		RETURN replace(pg_catalog.current_setting(name), pg_catalog.current_setting('server_version_num'), '170004');
		ALTER DATABASE THIS SET search_path = public, pg_catalog`
	for want, spoil := range map[string]string{
		"PostgreSQL 17: upgrade": olderVersion,
		"no ICU collations":      `DELETE FROM pg_collation WHERE collprovider = 'i'`,
		"encoding is SQL_ASCII":  `UPDATE pg_database SET encoding = 0, datlocale = 'C', datcollate = 'C', datctype = 'C' WHERE datname = 'THIS'`,
		"read only":              `ALTER DATABASE THIS SET default_transaction_read_only = on`,
	} {
		t.Run(want, func(t *testing.T) {
			database := pgtest.Empty(t)
			config, err := pgconn.ParseConfig(database)
			require.NoError(t, err)
			exec(t, repotest.Open(t, database), strings.ReplaceAll(spoil, "THIS", config.Database))
			_, err = repo.Open(t.Context(), database, 1)
			require.ErrorContains(t, err, want)
		})
	}
}

func TestAFloodOfCallsStarvesNeitherPulsesNorWorkers(t *testing.T) {
	t.Parallel()
	db := newDB(t)
	const direct = 6
	entered, leave := make(chan struct{}, 50), make(chan struct{})
	release := sync.OnceFunc(func() { close(leave) })
	defer release()
	var flood errgroup.Group
	for range cap(entered) {
		flood.Go(func() error {
			return db.Transact(t.Context(), func(repo.Tx) error {
				entered <- struct{}{}
				<-leave
				return nil
			})
		})
	}
	for range direct {
		<-entered
	}
	require.NoError(t, db.Urgent().Transact(t.Context(), func(tx repo.Tx) error { return note(tx, 1) }))
	require.NoError(t, db.Workers().Transact(t.Context(), func(tx repo.Tx) error { return note(tx, 2) }))
	require.Empty(t, entered)
	release()
	require.NoError(t, flood.Wait())
}
