package history

import (
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/models/realm"
)

const (
	// maxMoves bounds the memory of a restore.
	maxMoves = 200_000
	// maxMerges is how far a stack is followed from one into another.
	maxMerges = 32
)

// MovesSince returns the character's ledger entries that came after a point, in order.
func MovesSince(db *gorm.DB, point Point) (moves []realm.LedgerEntry, err error) {
	err = db.Where("(source_id = ? OR target_id = ?) AND id > ?", point.CharacterID, point.CharacterID, point.LedgerMark).
		Order("id + 0").Limit(maxMoves + 1).Find(&moves).Error // the sum keeps the planner off the primary key
	if len(moves) > maxMoves {
		return nil, api.Refuse(api.Code_TOO_LARGE, "point", "has over %d moves after it: choose a later one", maxMoves)
	}
	return moves, err
}

// Holders returns who holds each of these items that exists.
func Holders(db *gorm.DB, items []*api.Item) (map[int64]int64, error) {
	ids := make(models.Array[int64], len(items))
	for i, item := range items {
		ids[i] = item.Id
	}
	var rows []realm.Item
	err := db.Select("id", "holder_id").Where("id = ANY(?)", ids).Find(&rows).Error
	holders := make(map[int64]int64, len(rows))
	for _, row := range rows {
		holders[row.ID] = row.HolderID
	}
	return holders, err
}

// Trace completes what a plan knows of where goods went: it follows stacks and parcels.
func Trace(db *gorm.DB, goods []*adminapi.Goods) error {
	stacks, keys := make(models.Array[int64], len(goods)), make(models.Array[int64], len(goods))
	for i, g := range goods {
		stacks[i], keys[i] = g.Stack, g.WentTo
	}
	var ends []struct{ Stack, HeldBy, WentTo int64 }
	err := db.Raw(`
		SELECT last.stack, i.holder_id AS held_by, coalesce(collected.target_id, u.key) AS went_to
		FROM unnest(CAST(@stacks AS bigint[]), CAST(@keys AS bigint[])) WITH ORDINALITY AS u (stack, key, n)
		CROSS JOIN LATERAL (
			WITH RECURSIVE trail (stack, step) AS (
				SELECT u.stack, 0
				UNION ALL
				SELECT merged.into_id, step + 1 FROM trail, LATERAL (
					SELECT kind, into_id FROM realm.ledger WHERE item_id = trail.stack ORDER BY id + 0 DESC LIMIT 1) AS merged
				WHERE merged.kind = 'merge' AND step < @steps AND NOT EXISTS (SELECT FROM realm.items WHERE id = trail.stack))
			SELECT stack FROM trail ORDER BY step DESC LIMIT 1) AS last
		LEFT JOIN realm.items AS i ON i.id = last.stack
		LEFT JOIN LATERAL ( -- a collected parcel is a key that has ended, and gave in only one operation
			SELECT nullif(target_id, 0) AS target_id, operation FROM realm.ledger
			WHERE source_id = u.key AND u.key >= @firstKey AND NOT EXISTS (SELECT FROM realm.keys WHERE id = u.key)
			ORDER BY source_id DESC, id DESC LIMIT 1) AS collected
			ON collected.operation = (SELECT operation FROM realm.ledger WHERE source_id >= u.key ORDER BY source_id, id LIMIT 1)
		ORDER BY n`, map[string]any{"stacks": stacks, "keys": keys, "steps": maxMerges, "firstKey": api.FirstRealmID}).Scan(&ends).Error
	for i, end := range ends {
		goods[i].Stack, goods[i].HeldBy, goods[i].WentTo = end.Stack, end.HeldBy, end.WentTo
	}
	return err
}
