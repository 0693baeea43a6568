package recovery_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/recovery"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func exec(t *testing.T, db *repo.DB, statements string) {
	t.Helper()
	require.NoError(t, db.Gorm(t.Context()).Exec(statements).Error)
}

func number(t *testing.T, db *repo.DB, query string) (n int64) {
	t.Helper()
	require.NoError(t, db.Gorm(t.Context()).Raw(query).Scan(&n).Error)
	return n
}

func TestEverySourceOfIDsSkipsAheadWithinItsRange(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	exec(t, db, `CREATE SCHEMA "My Game"; CREATE TABLE "My Game".migrations (id text);
		CREATE TABLE "My Game".ships (id serial);
		CREATE SEQUENCE "My Game".down INCREMENT -10 START -5;
		CREATE SEQUENCE "My Game".last MAXVALUE 100 START 98;
		CREATE SEQUENCE "My Game".ring MAXVALUE 7 CYCLE;
		CREATE SEQUENCE public.not_ours`)
	_, err := recovery.Run(t.Context(), db)
	require.NoError(t, err)

	first, err := db.TakeIDs(t.Context(), 1)
	require.NoError(t, err)
	assert.InEpsilon(t, 9.017e12, first, 0.001)
	for sequence, about := range map[string]float64{
		`realm.ledger_id_seq`: 9.007e12, `realm.scenes_id_seq`: 9.007e12, `account.accounts_id_seq`: 1e7, `"My Game".ships_id_seq`: 2.147e6,
		`"My Game".down`: -9.007e13, `"My Game".last`: 100, `"My Game".ring`: 1, `public.not_ours`: 1,
	} {
		assert.InEpsilon(t, about, number(t, db, `SELECT nextval('`+sequence+`')`), 0.001, sequence)
	}
}

// Logical replication copies rows, and leaves each sequence at its start.
func TestIDsAreAdvancedPastThoseThatAreStored(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	exec(t, db, `CREATE SCHEMA "My Game"; CREATE TABLE "My Game".migrations (id text);
		CREATE TABLE "My Game".ships ("Id" serial); INSERT INTO "My Game".ships VALUES (1000000000);
		CREATE SEQUENCE "My Game".down INCREMENT -1; CREATE TABLE "My Game".wrecks (id bigint DEFAULT nextval('"My Game".down'));
		INSERT INTO "My Game".wrecks VALUES (-5e15);
		CREATE TABLE "My Game".sound (id serial); INSERT INTO "My Game".sound DEFAULT VALUES;
		INSERT INTO account.erasures VALUES (5e9, now());
		INSERT INTO realm.ledger OVERRIDING SYSTEM VALUE VALUES (3e15, now(), uuidv7(), 0, 1, 4e15, NULL, 1, 'item', 'sword', '')`)
	behind := func() (ids []int64) {
		faults, err := recovery.Verify(t.Context(), db)
		require.NoError(t, err)
		for _, fault := range faults {
			ids = append(ids, fault.ID)
		}
		return ids
	}
	require.ElementsMatch(t, []int64{1e9, -5e15, 5e9, 3e15, 4e15}, behind())

	_, err := recovery.Run(t.Context(), db)
	require.NoError(t, err)
	assert.Empty(t, behind())
	assert.Greater(t, number(t, db, `SELECT nextval('realm.ledger_id_seq')`), int64(3e15+9e12), "and skips on from there")
}

func TestHorizonsThatAWrongClockLeftInTheFutureAreBroughtBack(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	const horizons = `name IN ('receipt_horizon', 'ledger_horizon')`
	exec(t, db, `UPDATE realm.counters SET value = extract(epoch FROM now() + '3 days') * 1000 WHERE `+horizons)
	before := number(t, db, `SELECT floor(extract(epoch FROM now()) * 1000)::bigint`)
	_, err := recovery.Run(t.Context(), db)
	require.NoError(t, err)
	assert.EqualValues(t, 2, number(t, db, fmt.Sprintf(`SELECT count(*) FROM realm.counters
		WHERE %s AND value BETWEEN %d AND extract(epoch FROM now()) * 1000 + 1`, horizons, before)))
}

func TestRecoveryRefusesAClockThatThisMachineDisagreesWith(t *testing.T) {
	t.Parallel()
	database := repotest.Migrated(t)
	exec(t, repotest.Open(t, database), `CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz RETURN now() + '3 days';
		DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET search_path = public, pg_catalog', current_database()); END $$`)
	_, err := recovery.Run(t.Context(), repotest.Open(t, database))
	require.ErrorContains(t, err, "the database's clock says")
}

func TestOneBackupRestoredADayLaterSkipsFurther(t *testing.T) {
	t.Parallel()
	today, tomorrow := repotest.New(t), repotest.New(t)
	exec(t, tomorrow, `UPDATE realm.counters SET value = value - 86400000 WHERE name = 'recovered_at'`)
	for _, db := range []*repo.DB{today, tomorrow} {
		_, err := recovery.Run(t.Context(), db)
		require.NoError(t, err)
	}
	for query, dailyUse := range map[string]int64{
		`SELECT value FROM realm.counters WHERE name = 'next_id'`: 100_000_000_000, `SELECT nextval('account.accounts_id_seq')`: 100_000,
	} {
		assert.Greater(t, number(t, tomorrow, query)-number(t, today, query), dailyUse)
	}
}

func TestAChangedICUVersionIsRefusedWithACureThatWorks(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	check := func() error { return recovery.RequireFit(t.Context(), db, migrations.BuiltIn()) }
	exec(t, db, `CREATE TABLE ships (name text COLLATE "und-x-icu" UNIQUE)`)
	require.NoError(t, check())

	exec(t, db, `UPDATE pg_collation SET collversion = '1.0' WHERE collprovider = 'i';
		UPDATE pg_database SET datcollversion = '0' WHERE datname = current_database()`)
	err := check()
	for _, text := range []string{
		"ICU", "REINDEX INDEX realm.characters_name;", "REINDEX INDEX account.accounts_email_key;", "REINDEX INDEX ships_name_key;",
		"REINDEX INDEX realm.counters_pkey;", "ALTER COLLATION realm.nocase REFRESH VERSION;", "REFRESH COLLATION VERSION;",
	} {
		require.ErrorContains(t, err, text)
	}
	assert.NotContains(t, err.Error(), "realm.items_pkey", "it holds no text")
	assert.NotContains(t, err.Error(), "de-x-icu", "nothing uses it")

	for _, statement := range strings.Split(err.Error(), "\n")[1:] {
		exec(t, db, statement)
	}
	require.NoError(t, check())
}
