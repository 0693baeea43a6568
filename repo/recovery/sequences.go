package recovery

import (
	"fmt"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
)

// A sequence is one that does not cycle, in a schema that nexus migrates.
type sequence struct {
	Name string // qualified and quoted
	// Stored is the furthest id in the columns that it fills, if it has yet to hand that id out.
	Stored *int64
}

// Every schema that nexus migrates has a history table, so this finds the modules of any game.
// With each sequence comes a query for its Stored. Some ids outlive their rows in other tables, which count too.
const list = `
	WITH filled (sequence, relation, attribute) AS (
		SELECT objid, refobjid, refobjsubid FROM pg_depend
		WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass AND deptype IN ('a', 'i')
		UNION SELECT refobjid, adrelid, adnum FROM pg_depend JOIN pg_attrdef AS d ON d.oid = objid
		WHERE classid = 'pg_attrdef'::regclass AND refclassid = 'pg_class'::regclass
		UNION SELECT to_regclass(sequence), attrelid, attnum FROM (VALUES
			('realm.ledger_id_seq', 'realm.points', 'ledger_mark'), ('account.accounts_id_seq', 'account.erasures', 'account_id')
		) AS v (sequence, relation, attribute) JOIN pg_attribute ON attrelid = to_regclass(relation) AND attname = attribute)
	SELECT name, (
		SELECT 'SELECT ' || furthest || '(id) FROM (' || string_agg(
			format('SELECT %s(%I)::bigint FROM %s WHERE %2$I BETWEEN %4$s AND %5$s', furthest, attname, attrelid::regclass, low, high), ' UNION ALL ') || ') AS ids (id)'
		FROM filled JOIN pg_attribute ON (attrelid, attnum) = (relation, attribute)
		WHERE sequence = name::regclass AND atttypid IN ('int2'::regtype, 'int4'::regtype, 'int8'::regtype, 'numeric'::regtype)) AS query
	FROM pg_sequences,
		LATERAL (SELECT format('%I.%I', schemaname, sequencename), coalesce(last_value::numeric + sign(increment_by)::int, start_value)) AS s (name, unused),
		LATERAL (SELECT 'max', unused, max_value WHERE increment_by > 0 UNION ALL SELECT 'min', min_value, unused WHERE increment_by < 0) AS r (furthest, low, high)
	WHERE NOT cycle AND schemaname IN (SELECT schemaname FROM pg_tables WHERE tablename = 'migrations')
	ORDER BY name`

// allSequences returns the sequences of nexus and of the game's modules.
func allSequences(db *gorm.DB) ([]sequence, error) {
	var found []struct{ Name, Query string }
	if err := db.Raw(list).Scan(&found).Error; err != nil {
		return nil, fmt.Errorf("list the sequences: %w", err)
	}
	all := make([]sequence, len(found))
	for i, sequence := range found {
		if all[i].Name = sequence.Name; sequence.Query == "" {
			continue
		}
		if err := db.Raw(sequence.Query).Row().Scan(&all[i].Stored); err != nil {
			return nil, fmt.Errorf("read the ids of %s: %w", sequence.Name, err)
		}
	}
	return all, nil
}

// lastRealmID is SQL for the highest stored id that came from the id counter, or NULL.
var lastRealmID = fmt.Sprintf(`greatest(
	(SELECT max(id) FROM realm.keys WHERE id < %[1]d), (SELECT max(id) FROM realm.items), (SELECT max(character_id) FROM realm.imports),
	(SELECT max(source_id) FROM realm.ledger WHERE source_id < %[1]d), (SELECT max(target_id) FROM realm.ledger WHERE target_id < %[1]d),
	(SELECT max(item_id) FROM realm.ledger), (SELECT max(into_id) FROM realm.ledger))`, int64(api.FirstVaultKey))
