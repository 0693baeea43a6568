package recovery

import (
	"context"
	"database/sql"
	"fmt"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
)

// MaxFaults is how many faults are listed for each check.
const MaxFaults = 100

// A Fault is one thing that is wrong.
type Fault struct {
	Check  string `json:"check"`
	ID     int64  `json:"id,string"` // of the item, key or row
	Detail string `json:"detail"`
}

const idsBehind = "id not yet handed out"

// Each query gives the id and the detail of its faults.
var checks = []struct{ name, query string }{
	{"item with no holder", `
		SELECT id, format('its holder, key %s, does not exist', holder_id) FROM realm.items AS i
		WHERE NOT EXISTS (SELECT FROM realm.keys WHERE id = i.holder_id)`},
	{"item stored twice", `
		SELECT id, format('it has %s rows', count(*)) FROM realm.items GROUP BY id HAVING count(*) > 1`},
	{"item with two holders", `
		SELECT i.id, format('key %s holds it, but key %s holds its container', i.holder_id, c.holder_id)
		FROM realm.items AS i JOIN realm.items AS c ON c.id = i.parent_id WHERE c.holder_id <> i.holder_id`},
	{"orphan", `
		SELECT id, format('its container, item %s, does not exist', parent_id) FROM realm.items AS i
		WHERE parent_id <> 0 AND NOT EXISTS (SELECT FROM realm.items WHERE id = i.parent_id)`},
	{"container cycle or nesting too deep", fmt.Sprintf(`
		WITH RECURSIVE up (id, ancestor, depth) AS (
			SELECT id, parent_id, 2 FROM realm.items WHERE parent_id <> 0
			UNION ALL
			SELECT up.id, c.parent_id, depth + 1 FROM up JOIN realm.items AS c ON c.id = ancestor
			WHERE c.parent_id <> 0 AND depth <= %[1]d AND ancestor <> up.id)
		SELECT id, CASE ancestor WHEN id THEN 'it is inside itself' ELSE 'it is over %[1]d deep' END
		FROM up WHERE ancestor = id OR depth > %[1]d`, api.MaxDepth)},
	{"two items in one slot", `
		SELECT min(id), format('it shares a slot with item %s', max(id)) FROM realm.items
		WHERE slot IS NOT NULL GROUP BY holder_id, parent_id, slot HAVING count(*) > 1`},
	{"empty stack", `SELECT id, format('its count is %s', count) FROM realm.items WHERE count < 1`},
	{"wrong item count", `
		SELECT id, format('it counts %s items but holds %s', item_count, coalesce(held, 0)) FROM realm.keys
		LEFT JOIN (SELECT holder_id AS id, count(*) AS held FROM realm.items GROUP BY 1) AS i USING (id)
		WHERE item_count <> coalesce(held, 0)`},
	{"wrong size", `
		SELECT id, format('it counts %s bytes of data but holds %s', data_bytes, coalesce(held, 0)) FROM realm.keys
		LEFT JOIN (SELECT id, sum(bytes) AS held FROM (
			SELECT holder_id, octet_length(properties) FROM realm.items
			UNION ALL SELECT key_id, octet_length(data) FROM realm.components
			UNION ALL SELECT key_id, octet_length(data) FROM realm.pets
			UNION ALL SELECT key_id, octet_length(bits) FROM realm.unlocks) AS each (id, bytes) GROUP BY 1) AS sizes USING (id)
		WHERE data_bytes <> coalesce(held, 0)`},
	{"wrong count in a ranking", `
		SELECT coalesce(min(key_id), 0), format('index %L counts %s entries too many in one range of scores', name, sum(size)) FROM (
			SELECT name, score, arrival, size, NULL FROM realm.index_counts
			UNION ALL SELECT name, score, arrival, -1, key_id FROM realm.index_entries WHERE score IS NOT NULL AND NOT hidden
		) AS each (name, score, arrival, size, key_id), realm.index_range_at(name, score, arrival) AS r (low, since, stored)
		GROUP BY name, low, since HAVING sum(size) <> 0`},
	{"index entry wrongly shown or hidden", `
		SELECT id, format('it is a %s, but its entry %L is %s', kind, name, CASE WHEN hidden THEN 'hidden' ELSE 'shown' END)
		FROM realm.index_entries JOIN realm.keys ON id = key_id WHERE hidden <> (kind = 'deleted character')`},
	{"negative balance", `
		SELECT id, format('it has %s of %L', coalesce(amount::text, 'no amount'), currency) FROM (
			SELECT id, currencies, amounts FROM realm.keys
			UNION ALL SELECT account_id, currencies, amounts FROM account.wallets) AS wallets,
		unnest(currencies, amounts) AS u (currency, amount) WHERE (amount >= 0 AND currency IS NOT NULL) IS NOT TRUE`},
	{"stranded parcel", `
		SELECT p.id, format('character %s, who is to get it, does not exist', heir) FROM realm.parcels AS p,
		LATERAL (VALUES (nullif(recipient_id, 0)), (CASE WHEN status NOT IN ('SETTLED', 'KEPT') THEN sender_id END)) AS v (heir)
		WHERE heir IS NOT NULL AND NOT EXISTS (
			SELECT FROM realm.keys WHERE id = heir AND (kind = 'character' OR kind = 'deleted character' AND status IN ('SETTLED', 'KEPT')))`},
	{"wrong escrow", `
		SELECT id, format('its highest bid is %s, but it holds %s', bid, held) FROM realm.parcels JOIN realm.keys USING (id),
		LATERAL (SELECT coalesce(amounts[array_position(currencies, price_currency)], 0)) AS escrow (held)
		WHERE (least_bid > 0 OR bid > 0) AND bid <> held`},
	{"stranded bid", `
		SELECT id, format('its bidder, character %s, does not exist', bidder_id) FROM realm.parcels AS p
		WHERE bid > 0 AND NOT EXISTS (SELECT FROM realm.keys WHERE id = p.bidder_id AND kind IN ('character', 'deleted character'))`},
	{"stranded plot", `
		SELECT id, format('its owner, key %s, does not exist', owner_id) FROM realm.plots AS p
		WHERE NOT EXISTS (SELECT FROM realm.keys WHERE id = p.owner_id AND kind IN ('character', 'guild'))`},
	{"stranded guild", `
		SELECT id, 'it has no members' FROM realm.guilds AS g WHERE NOT EXISTS (
			SELECT FROM realm.guild_members JOIN realm.keys ON id = character_id WHERE guild_id = g.id AND kind = 'character')`},
	{idsBehind, `
		SELECT id, format('it is stored, but the id counter is at %s: run nexus recover', value)
		FROM realm.counters, LATERAL (SELECT ` + lastRealmID + `) AS stored (id) WHERE name = 'next_id' AND value <= id`},
}

// Verify checks one moment of a live realm, and blocks no writer. It returns the faults that it finds.
func Verify(ctx context.Context, db *repo.DB) (faults []Fault, err error) {
	err = db.Gorm(ctx).Transaction(func(tx *gorm.DB) error {
		for _, check := range checks {
			var found []Fault
			err := tx.Raw(`SELECT DISTINCT ON (id) ?::text AS check, id, detail FROM (`+check.query+`) AS faults (id, detail) ORDER BY id, detail LIMIT ?`,
				check.name, MaxFaults).Scan(&found).Error
			if err != nil {
				return fmt.Errorf("check for %s: %w", check.name, err)
			}
			faults = append(faults, found...)
		}
		all, err := allSequences(tx)
		for _, sequence := range all {
			if sequence.Stored != nil {
				faults = append(faults, Fault{idsBehind, *sequence.Stored, fmt.Sprintf("it is stored, but %s has not reached it: run nexus recover", sequence.Name)})
			}
		}
		return err
	}, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	return faults, err
}
