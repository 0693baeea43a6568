package history

import (
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/internal/rules/restore"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// Restore restores a point of a character that no host holds, and says what that did.
func (s *Store) Restore(tx repo.Tx, w *rules.Workspace, character, point int64, dropGains bool, why string) (*adminapi.Restoration, error) {
	plan, err := s.planRestore(tx, w, character, point, dropGains)
	if err != nil {
		return nil, err
	}
	if refusal := w.Correct(character, plan.Change, restore.Reason(point, why)); refusal != nil {
		return nil, refusal
	}
	return plan.Restoration, traceGoods(tx.DB, plan.Withheld)
}

func (s *Store) planRestore(tx repo.Tx, w *rules.Workspace, character, pointID int64, dropGains bool) (*restore.Plan, error) {
	key, refusal := w.Find(character, realm.KindCharacter)
	if refusal != nil {
		return nil, refusal.In("character")
	}
	point, err := s.Get(tx.Statement.Context, tx, character, pointID)
	if err != nil {
		return nil, err
	}
	now, err := s.readStored(tx, key, w.Now)
	if err != nil {
		return nil, err
	}
	facts := restore.Facts{Character: character, Now: now.Data, Undoes: point.Operation, DropGains: dropGains}
	if facts.Moves, err = movesSince(tx.DB, point); err != nil {
		return nil, err
	}
	// Asked again now that the moves are read, since some may have been pruned meanwhile.
	if point, err = s.Get(tx.Statement.Context, tx, character, pointID); err != nil {
		return nil, err
	}
	if !point.Restorable {
		return nil, api.Refuse(api.Code_EXPIRED, "point", "is older than the ledger, so what has left the character since is unknown: choose a later one")
	}
	if facts.Then, err = point.Decode(); err != nil {
		return nil, err
	}
	if facts.Holders, err = holdersOf(tx.DB, facts.Then.Items); err != nil {
		return nil, err
	}
	if err := tx.Model(&realm.ComponentPut{}).Where("key_id = ? AND at > ?", character, point.At).Pluck("name", &facts.Puts).Error; err != nil {
		return nil, err
	}
	plan := restore.Decide(facts)
	plan.Point = point.Message()
	return plan, nil
}

const (
	// maxMoves bounds the memory of a restore.
	maxMoves = 200_000
	// maxMerges is how far a stack is followed from one into another.
	maxMerges = 32
)

// movesSince returns the character's ledger entries that came after a point, in order.
func movesSince(db *gorm.DB, point Point) (moves []realm.LedgerEntry, err error) {
	err = db.Where("(source_id = ? OR target_id = ?) AND id > ?", point.CharacterID, point.CharacterID, point.LedgerMark).
		Order("id + 0").Limit(maxMoves + 1).Find(&moves).Error // the sum keeps the planner off the primary key
	if len(moves) > maxMoves {
		return nil, api.Refuse(api.Code_TOO_LARGE, "point", "has over %d moves after it: choose a later one", maxMoves)
	}
	return moves, err
}

// holdersOf returns who holds each of these items that exists.
func holdersOf(db *gorm.DB, items []*api.Item) (map[int64]int64, error) {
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

// traceGoods completes what a plan knows of where goods went: it follows stacks and parcels.
func traceGoods(db *gorm.DB, goods []*adminapi.Goods) error {
	stacks, keys := make(models.Array[int64], len(goods)), make(models.Array[int64], len(goods))
	assets := make(models.Array[string], len(goods))
	for i, g := range goods {
		stacks[i], keys[i], assets[i] = g.Stack, g.WentTo, g.Asset
	}
	var ends []struct{ Stack, HeldBy, WentTo int64 }
	err := db.Raw(`
		SELECT last.stack, i.holder_id AS held_by, coalesce(collected.target_id, u.key) AS went_to
		FROM unnest(CAST(@stacks AS bigint[]), CAST(@keys AS bigint[]), CAST(@assets AS text[])) WITH ORDINALITY AS u (stack, key, asset, n)
		CROSS JOIN LATERAL (
			WITH RECURSIVE trail (stack, step) AS (
				SELECT u.stack, 0
				UNION ALL
				SELECT merged.into_id, step + 1 FROM trail, LATERAL (
					SELECT kind, into_id FROM realm.ledger WHERE item_id = trail.stack ORDER BY id + 0 DESC LIMIT 1) AS merged
				WHERE merged.kind = 'merge' AND step < @steps AND NOT EXISTS (SELECT FROM realm.items WHERE id = trail.stack))
			SELECT stack FROM trail ORDER BY step DESC LIMIT 1) AS last
		LEFT JOIN realm.items AS i ON i.id = last.stack
		LEFT JOIN LATERAL ( -- a collected parcel is a key that has ended, and gave in only one operation or to only one key
			SELECT nullif(target_id, 0) AS target_id FROM realm.ledger
			WHERE source_id = u.key AND asset = u.asset AND u.key >= @firstKey AND NOT EXISTS (SELECT FROM realm.keys WHERE id = u.key)
			ORDER BY source_id DESC, id DESC LIMIT 1) AS collected
			ON (SELECT operation FROM realm.ledger WHERE source_id >= u.key ORDER BY source_id, id LIMIT 1)
			 = (SELECT operation FROM realm.ledger WHERE source_id <= u.key ORDER BY source_id DESC, id DESC LIMIT 1)
			OR NOT EXISTS (SELECT FROM realm.ledger WHERE source_id = u.key AND target_id + 0 <> coalesce(collected.target_id, -1))
		ORDER BY n`, map[string]any{"stacks": stacks, "keys": keys, "assets": assets, "steps": maxMerges, "firstKey": api.FirstRealmID}).Scan(&ends).Error
	for i, end := range ends {
		goods[i].Stack, goods[i].HeldBy, goods[i].WentTo = end.Stack, end.HeldBy, end.WentTo
	}
	return err
}
