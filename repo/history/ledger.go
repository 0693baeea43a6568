package history

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
	"gorm.io/gorm"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/page"
)

// LedgerOfKey pages through what a key has given and taken, newest first.
func LedgerOfKey(ctx context.Context, from repo.Reader, key int64, request page.Request) (page.Of[realm.LedgerEntry], error) {
	return pageByEitherColumn(ctx, from, "source_id", "target_id", key, request)
}

// LedgerOfItem pages through everywhere that an item has been, and what it was split from or merged into, newest first.
func LedgerOfItem(ctx context.Context, from repo.Reader, item int64, request page.Request) (page.Of[realm.LedgerEntry], error) {
	return pageByEitherColumn(ctx, from, "item_id", "into_id", item, request)
}

// LedgerLine converts an entry.
func LedgerLine(e realm.LedgerEntry) *adminapi.LedgerLine {
	return &adminapi.LedgerLine{
		Id: e.ID, At: timestamppb.New(e.At), Operation: e.Operation.String(), From: e.SourceID, To: e.TargetID,
		Item: e.ItemID, Into: e.IntoID, Amount: e.Amount, Kind: string(e.Kind), Asset: e.Asset, Reason: e.Reason,
	}
}

// pageByEitherColumn is an OR written as a union, so that each side walks its own index and stops after a page.
func pageByEitherColumn(ctx context.Context, from repo.Reader, a, b string, id int64, request page.Request) (page.Of[realm.LedgerEntry], error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (page.Of[realm.LedgerEntry], error) {
		side := func(column string) *gorm.DB {
			return request.Newest(page.WhereEqual(db.Table("realm.ledger"), column, id), "id")
		}
		both := db.Raw(`(?) UNION ALL (?)`, side(a), side(b).Where(a+" IS DISTINCT FROM ?", id))
		return page.NewestFirst(db.Table("(?) AS ledger", both), request, "id", func(entry realm.LedgerEntry) int64 { return entry.ID })
	})
}

// PruneLedger deletes up to limit entries that are older than retention, and returns how many. A retention of 0 keeps all.
// It also records how far the ledger has been pruned, so that no restore or feed relies on entries that are gone.
func PruneLedger(ctx context.Context, db *repo.DB, retention time.Duration, limit int) (int, error) {
	return prune(ctx, db, "realm.ledger", retention, limit, `, horizon AS (
		UPDATE realm.counters SET value = latest FROM (SELECT (extract(epoch FROM max(at)) * 1000)::bigint FROM aged) AS a (latest)
		WHERE name = '`+realm.LedgerHorizon+`' AND value < latest),
		last AS (
		UPDATE realm.counters SET value = id FROM (SELECT max(id) FROM aged) AS a (id) WHERE name = '`+realm.LastPrunedEntry+`' AND value < id)`)
}
