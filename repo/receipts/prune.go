package receipts

import (
	"context"
	"time"

	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// Prune deletes up to limit receipts that are older than retention, and returns how many.
// It moves the horizon in the same transaction, so that none of them can run again.
func Prune(ctx context.Context, db *repo.DB, retention time.Duration, limit int) (pruned int, err error) {
	err = db.Transact(ctx, func(tx repo.Tx) error {
		// A UUIDv7 starts with its time in milliseconds, so old receipts are a range of the primary key.
		result := tx.Exec(`
			WITH horizon AS (
				UPDATE realm.counters SET value = greatest(value, cutoff)
				FROM (SELECT greatest(0, (extract(epoch FROM now()) * 1000)::bigint - ?)) AS retention (cutoff)
				WHERE name = ? RETURNING rpad(lpad(to_hex(cutoff), 12, '0'), 32, '0')::uuid AS id)
			DELETE FROM realm.receipts WHERE id = ANY (ARRAY(
				SELECT id FROM realm.receipts WHERE id < (SELECT id FROM horizon) ORDER BY id LIMIT ? FOR UPDATE SKIP LOCKED))`,
			retention.Milliseconds(), realm.ReceiptHorizon, limit)
		pruned = int(result.RowsAffected)
		return result.Error
	})
	return pruned, err
}
