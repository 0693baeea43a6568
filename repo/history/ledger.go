package history

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	"gorm.io/gorm"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/internal/clock"
	"github.com/nexus/nexus/repo/page"
)

// LedgerOfKey pages through what a key has given and taken, newest first.
func LedgerOfKey(ctx context.Context, from repo.Reader, key int64, request page.Request) (page.Of[realm.LedgerEntry], error) {
	return either(ctx, from, "source_id", "target_id", key, request)
}

// LedgerOfItem pages through everywhere that an item has been, and what it was split from or merged into, newest first.
func LedgerOfItem(ctx context.Context, from repo.Reader, item int64, request page.Request) (page.Of[realm.LedgerEntry], error) {
	return either(ctx, from, "item_id", "into_id", item, request)
}

// LedgerLine converts an entry.
func LedgerLine(e realm.LedgerEntry) *adminapi.LedgerLine {
	return &adminapi.LedgerLine{
		Id: e.ID, At: timestamppb.New(e.At), Operation: e.Operation.String(), From: e.SourceID, To: e.TargetID,
		Item: e.ItemID, Into: e.IntoID, Amount: e.Amount, Kind: string(e.Kind), Asset: e.Asset, Reason: e.Reason,
	}
}

// either is an OR written as a union, so that each side walks its own index and stops after a page.
func either(ctx context.Context, from repo.Reader, a, b string, id int64, request page.Request) (page.Of[realm.LedgerEntry], error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (page.Of[realm.LedgerEntry], error) {
		side := func(column string) *gorm.DB {
			return request.Newest(page.Having(db.Table("realm.ledger"), column, id), "id")
		}
		both := db.Raw(`(?) UNION ALL (?)`, side(a), side(b).Where(a+" IS DISTINCT FROM ?", id))
		return page.NewestFirst(db.Table("(?) AS ledger", both), request, "id", func(entry realm.LedgerEntry) int64 { return entry.ID })
	})
}

// PruneLedger deletes up to limit entries that are older than retention, and returns how many. A retention of 0 keeps all.
// It moves the horizon too, so that no restore trusts a stretch that is gone.
func PruneLedger(ctx context.Context, db *repo.DB, retention time.Duration, limit int) (pruned int, err error) {
	if retention == 0 {
		return 0, nil
	}
	err = db.Transact(ctx, func(tx repo.Tx) error {
		// Ids rise with time, so the oldest are at the start of the primary key, and time needs no index.
		return tx.Raw(clock.Aged("realm.ledger")+`,
			gone AS (DELETE FROM realm.ledger WHERE id = ANY (ARRAY(SELECT id FROM aged)) RETURNING id),
			horizon AS (
				UPDATE realm.counters SET value = latest FROM (SELECT (extract(epoch FROM max(at)) * 1000)::bigint FROM aged) AS a (latest)
				WHERE name = @horizon AND value < latest)
			SELECT count(*) FROM gone`, map[string]any{"limit": limit, "age": retention.Seconds(), "horizon": realm.LedgerHorizon}).Scan(&pruned).Error
	})
	return pruned, err
}
