package entities

import (
	"context"
	"fmt"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
)

// Reserve draws ids from the table's sequence, passing by those that are stored already.
// It commits by itself, so an id stays reserved whatever becomes of the caller's transaction.
func (t *Table) Reserve(ctx context.Context, count int) (ids []int64, err error) {
	switch {
	case t.sequence == "":
		return nil, api.Refuse(api.Code_INVALID, t.schema.Name+"."+t.id.Name, "must be set, since its table has no sequence")
	case count < 1 || count > api.MaxIDBlock:
		return nil, api.Refuse(api.Code_INVALID, "count", "must be from 1 to %d new ids at a time", api.MaxIDBlock)
	}
	draw := fmt.Sprintf(`WITH drawn AS (SELECT nextval($1::text::regclass) AS id FROM generate_series(1, $2::int))
		SELECT id FROM drawn WHERE id <> 0 AND NOT EXISTS (SELECT FROM %s AS t WHERE t.%s = drawn.id) ORDER BY id`, t.name, t.key)
	err = t.db.Urgent().Transact(ctx, func(tx repo.Tx) error {
		ids = nil
		// Doubling crosses a long run of stored ids in few trips.
		for size := count; len(ids) < count; size = min(2*size, api.MaxIDBlock) {
			var free []int64
			if err := tx.Raw(draw, t.sequence, size).Scan(&free).Error; err != nil {
				return err
			}
			ids = append(ids, free...)
		}
		// A commit waits for the disk only if it wrote something, and a bare nextval can repeat after a crash.
		return tx.Exec(`SELECT pg_logical_emit_message(true, 'nexus', '')`).Error
	})
	if err != nil {
		return nil, fmt.Errorf("reserve ids of %s: %w", t.schema.Table, err)
	}
	return ids[:count], nil
}
