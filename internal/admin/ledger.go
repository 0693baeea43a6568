package admin

import (
	"context"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/history"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/reports"
)

// GetItem reads an item, and who holds it now.
func (c *Commands) GetItem(ctx context.Context, r *adminapi.ItemRequest) (*adminapi.ItemDetails, error) {
	return read(ctx, c, command{account.GameMaster, "item.show", ""}, func(db *repo.DB) (*adminapi.ItemDetails, error) {
		details, err := reports.Item(ctx, db, r.Item)
		if err == nil {
			details.Names, err = nameKeys(ctx, db, details.Holder)
		}
		return details, err
	})
}

// ListLedger follows the moves of a key or an item, newest first.
func (c *Commands) ListLedger(ctx context.Context, r *adminapi.ListLedgerRequest) (*adminapi.LedgerPage, error) {
	if _, err := c.permit(ctx, command{account.GameMaster, "ledger.list", ""}); err != nil {
		return nil, err
	}
	if (r.Key == 0) == (r.Item == 0) {
		return nil, api.Refuse(api.Code_INVALID, "key", "give either a key or an item")
	}
	follow, id := history.LedgerOfKey, r.Key
	if r.Item != 0 {
		follow, id = history.LedgerOfItem, r.Item
	}
	db := c.db.Holding(r.Key)
	found, err := follow(ctx, db, id, page.Request{Cursor: r.Cursor, Limit: int(r.Limit)})
	if err != nil {
		return nil, err
	}
	mentioned := []int64{r.Key}
	for _, entry := range found.Rows {
		mentioned = append(mentioned, entry.SourceID, entry.TargetID)
	}
	names, err := nameKeys(ctx, db, mentioned...)
	return &adminapi.LedgerPage{Entries: page.Map(found, history.LedgerLine), Next: found.Next, Names: names}, err
}
