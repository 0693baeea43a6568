package migrations_test

import (
	"context"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"gorm.io/gorm"

	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
)

func TestAMigrationWaitsForABackupWithoutHoldingUpWrites(t *testing.T) {
	t.Parallel()
	database := repotest.Migrated(t)
	db := migrated(t, database, game())
	backup, err := pgx.Connect(t.Context(), database)
	require.NoError(t, err)
	defer backup.Close(context.Background())
	_, err = backup.Exec(t.Context(), `SET application_name = pg_dump; BEGIN; LOCK game.pets IN ACCESS SHARE MODE`)
	require.NoError(t, err)

	waiting, done := make(chan string, 1), make(chan error, 1)
	go func() {
		_, err := game("0002_names.sql", `DELETE FROM realm.notices; ALTER TABLE game.pets ADD name text`).
			ApplyReporting(db.Gorm(t.Context()), func(sessions string) { waiting <- sessions })
		done <- err
		close(waiting)
	}()
	require.Regexp(t, `^pg_dump \(pid \d+\)$`, <-waiting)
	require.NoError(t, write(t, db, `LOCK game.pets IN ROW EXCLUSIVE MODE NOWAIT`), "it is not in the queue")
	require.NoError(t, write(t, db, `LOCK realm.notices NOWAIT`), "it has let go of what it had")

	require.NoError(t, backup.Close(t.Context()))
	require.NoError(t, <-done)
	require.NoError(t, write(t, db, `UPDATE game.pets SET name = 'Rex'`))
}

func TestTheVacuumAfterAMigrationNeverLocksWritesOut(t *testing.T) {
	t.Parallel()
	db := migrated(t, repotest.Migrated(t), game("0002_clear.sql", `DELETE FROM game.pets`))
	var size int
	require.NoError(t, db.Gorm(t.Context()).Raw(`SELECT pg_relation_size('game.pets')`).Scan(&size).Error)
	require.Positive(t, size, "shortening the file takes an exclusive lock")
}

func TestNoCallFailsAfterAColumnIsAdded(t *testing.T) {
	t.Parallel()
	// The second is how statements are sent through a pooler.
	for _, mode := range []string{"cache_statement", "cache_describe"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			database := repotest.Migrated(t)
			// With one column, pgx would ask for one format, which suits any number.
			migrated(t, database, game("0002_names.sql", `ALTER TABLE game.pets ADD name text`))
			db := repotest.Open(t, database+"&default_query_exec_mode="+mode).Workers()
			read := func(db *gorm.DB) error {
				return db.Table("game.pets").Where("id = ?", 1).Take(&struct{ ID int }{}).Error
			}

			// More connections prepare it than a call has attempts.
			const connections = 8
			var readers errgroup.Group
			prepared, all := make(chan struct{}), make(chan struct{})
			for range connections {
				readers.Go(func() error {
					return db.Read(t.Context(), func(db *gorm.DB) error {
						err := read(db)
						prepared <- struct{}{}
						<-all
						return err
					})
				})
				<-prepared
			}
			close(all)
			require.NoError(t, readers.Wait())

			migrated(t, database, game("0003_ages.sql", `ALTER TABLE game.pets ADD age int`))
			require.NoError(t, db.Read(t.Context(), read))
			migrated(t, database, game("0004_moods.sql", `ALTER TABLE game.pets ADD mood text`))
			require.NoError(t, db.Transact(t.Context(), func(tx repo.Tx) error {
				return tx.Nest(func(tx repo.Tx) error { return read(tx.DB) })
			}))
		})
	}
}
