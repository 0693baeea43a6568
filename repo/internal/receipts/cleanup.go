package receipts

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// Prune deletes up to limit receipts that are older than retention, and returns how many.
// It moves the horizon in the same transaction, so that none of them can run again. The horizon
// goes no further than the last that it deletes, so the database's clock alone can never put it in the future.
func Prune(ctx context.Context, db *repo.DB, retention time.Duration, limit int) (pruned int, err error) {
	err = db.Transact(ctx, func(tx repo.Tx) error {
		// A UUIDv7 starts with its time in milliseconds, so old receipts are a range of the primary key.
		return tx.Raw(`
			WITH cutoff (millis) AS (
				SELECT greatest(0, (extract(epoch FROM realm.trusted_now(make_interval(secs => greatest(0, CAST(@age AS float8)))) - make_interval(secs => @age)) * 1000)::bigint)),
			gone AS (
				DELETE FROM realm.receipts WHERE id = ANY (ARRAY(
					SELECT id FROM realm.receipts WHERE id < (SELECT rpad(lpad(to_hex(millis), 12, '0'), 32, '0')::uuid FROM cutoff)
					ORDER BY id LIMIT @limit FOR UPDATE SKIP LOCKED))
				RETURNING ('x' || left(replace(id::text, '-', ''), 12))::bit(48)::bigint AS millis),
			horizon AS (
				UPDATE realm.counters SET value = latest + 1 FROM (SELECT max(millis) FROM gone) AS g (latest)
				WHERE name = @horizon AND value <= latest)
			SELECT count(*) FROM gone`, map[string]any{"limit": limit, "age": retention.Seconds(), "horizon": realm.ReceiptHorizon}).Scan(&pruned).Error
	})
	return pruned, err
}

// Redact empties what the answers to some operations, and to the hosts' last rounds, say of these keys' items and balances.
// The receipts stay, since the other party to a trade may yet resend it, and must hear that it committed.
func Redact(tx repo.Tx, operations *gorm.DB, keys []int64) error {
	var found []*realm.Receipt
	// Locked, since the two parties to a trade may be erased at once.
	err := tx.Raw(`SELECT * FROM realm.receipts WHERE id = ANY (ARRAY(?)) ORDER BY id FOR NO KEY UPDATE`, operations).Scan(&found).Error
	if err != nil {
		return err
	}
	writes := &pgx.Batch{}
	for _, receipt := range found {
		answer := &api.Answer{}
		if _, err := Decode(receipt.Answer, answer); err != nil || !redact(answer, keys) {
			continue
		}
		if receipt.Answer, err = encode(answer, nil); err != nil {
			return err
		}
		writes.Queue(`UPDATE realm.receipts SET answer = $2 WHERE id = $1`, receipt.ID, receipt.Answer)
	}
	var cursors []*realm.Cursor
	if err := tx.Find(&cursors, "reply <> ''").Error; err != nil {
		return err
	}
	for _, cursor := range cursors {
		reply, changed := &api.SyncResponse{}, false
		if err := reply.UnmarshalVT(cursor.Reply); err != nil {
			return err
		}
		for _, answer := range reply.Answers {
			changed = redact(answer, keys) || changed
		}
		if !changed {
			continue
		}
		if cursor.Reply, err = reply.MarshalVT(); err != nil {
			return err
		}
		// A later round has nothing of these keys, since the caller has them locked.
		writes.Queue(`UPDATE realm.cursors SET reply = $3 WHERE host_id = $1 AND count = $2`, cursor.HostID, cursor.Count, cursor.Reply)
	}
	// The rows stay, or their host would be told that these saves are done.
	writes.Queue(`UPDATE realm.staged_saves SET save = NULL WHERE key_id = ANY($1)`, keys)
	return tx.Send(writes)
}

// redact reports whether the answer said anything of the keys.
func redact(answer *api.Answer, keys []int64) (changed bool) {
	for i, effect := range answer.Effects {
		if slices.Contains(keys, effect.Key) {
			answer.Effects[i], changed = &api.Effect{Key: effect.Key}, true
		}
	}
	return changed
}
