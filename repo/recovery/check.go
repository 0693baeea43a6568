package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// RequireFit fails, saying what to do, on a realm with these schemas that is not safe to work on.
func RequireFit(ctx context.Context, db *repo.DB, schemas []migrations.Schema) error {
	if err := requireFit(ctx, db, schemas); err != nil {
		return err
	}
	if db.SharesAccounts() {
		if err := requireFit(ctx, db.Accounts(), migrations.BuiltIn()); err != nil {
			return fmt.Errorf("in the accounts database, which `recover` reaches with --accounts: %w", err)
		}
	}
	return db.RequirePaired(ctx)
}

func requireFit(ctx context.Context, db *repo.DB, schemas []migrations.Schema) error {
	if err := migrations.RequireApplied(db.Gorm(ctx), schemas); err != nil {
		return err
	}
	return cmp.Or(requireRecovered(db.Gorm(ctx)), requireSameCollations(db.Gorm(ctx)))
}

// requireRecovered fails on a database that was filled from a dump, by any tool, and has not had Run since.
func requireRecovered(db *gorm.DB) error {
	var home bool
	if err := db.Raw(`SELECT value = realm.home() FROM realm.counters WHERE name = ?`, realm.Home).Scan(&home).Error; err != nil {
		return fmt.Errorf("check whether the database was restored: %w", err)
	}
	if !home {
		return errors.New("this database was restored, moved or has gone back in time, so its claims and ids may be out of date: run `nexus recover`")
	}
	return nil
}

// RequireVacant fails on a database that holds anything, or that a node would write to as soon as it did.
func RequireVacant(ctx context.Context, db *repo.DB) error {
	var found struct {
		Relation string
		Served   bool
	}
	err := db.Gorm(ctx).Raw(`SELECT
		(SELECT min(oid::regclass::text) FROM pg_class AS c
			WHERE relkind IN ('r', 'p', 'm') AND relnamespace::regnamespace::text !~ '^(pg_|information_schema$)'
			AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')) AS relation,
		EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = ?) AS served`, repo.NodeName).Scan(&found).Error
	switch {
	case err != nil:
		return fmt.Errorf("check that the database is empty: %w", err)
	case found.Relation != "":
		return fmt.Errorf("the database is not empty (it has %s), and is never overwritten: restore into a new one, and do not migrate it first", found.Relation)
	case found.Served:
		return errors.New("a nexus node is connected to this database: stop every node, and start them once it is restored")
	}
	return nil
}

// RequireRealm fails on a database that nexus has never migrated, which is most likely the wrong one.
func RequireRealm(ctx context.Context, db *repo.DB) error {
	var found bool
	if err := db.Gorm(ctx).Raw(`SELECT to_regclass('realm.counters') IS NOT NULL`).Scan(&found).Error; err != nil || found {
		return err
	}
	return errors.New("this database holds nothing of nexus: check the connection string")
}

// cure lists the statements that repair what a new ICU or C library has left out of order.
// The collations that come with PostgreSQL count only if an index uses them.
const cure = `
	WITH changed (id, refresh) AS (
		SELECT oid, format('ALTER COLLATION %s REFRESH VERSION;', oid::regcollation) FROM pg_collation
		WHERE CASE WHEN collnamespace <> 'pg_catalog'::regnamespace OR oid IN (SELECT unnest(indcollation) FROM pg_index)
			THEN collversion <> pg_collation_actual_version(oid) END
		UNION ALL
		SELECT '"default"'::regcollation::oid, format('ALTER DATABASE %I REFRESH COLLATION VERSION;', datname) FROM pg_database
		WHERE datname = current_database() AND datcollversion <> pg_database_collation_actual_version(oid))
	SELECT statement FROM (
		SELECT 1, format('REINDEX INDEX %s;', indexrelid::regclass) FROM pg_index WHERE indcollation::oid[] && ARRAY(SELECT id FROM changed)
		UNION ALL SELECT 2, refresh FROM changed) AS steps (step, statement)
	ORDER BY step, statement`

// requireSameCollations fails, with the SQL to repair it, if text no longer sorts as it did when the indexes were built.
// PostgreSQL only warns, and a unique index may then let two characters have one name.
func requireSameCollations(db *gorm.DB) error {
	var statements []string
	if err := db.Raw(cure).Scan(&statements).Error; err != nil {
		return fmt.Errorf("check the versions of the collations: %w", err)
	}
	if len(statements) > 0 {
		return fmt.Errorf("the version of ICU, or of the C library, has changed under PostgreSQL, so indexes of text may be corrupt. "+
			"As the database's owner, run:\n\t%s", strings.Join(statements, "\n\t"))
	}
	return nil
}
