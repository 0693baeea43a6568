package recovery

import (
	"fmt"
	"strings"

	"gorm.io/gorm"
)

// cure lists the statements that mend what a new ICU or C library has left out of order.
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

// requireSameCollations fails, with the cure, if text no longer sorts as it did when the indexes were built.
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
