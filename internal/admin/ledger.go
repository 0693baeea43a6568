package admin

import (
	"context"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo/ledger"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/roster"
)

// GetItem reads an item, and who holds it now.
func (c *Commands) GetItem(ctx context.Context, r *api.ItemRequest) (*api.ItemDetails, error) {
	return read(ctx, c, command{account.GameMaster, "item.show", ""}, func(db *gorm.DB) (*api.ItemDetails, error) {
		details, err := roster.Item(db, r.Item)
		if err == nil {
			details.Names, err = nameKeys(db, details.Holder)
		}
		return details, err
	})
}

// ListLedger follows the moves of a key or an item, newest first.
func (c *Commands) ListLedger(ctx context.Context, r *api.ListLedgerRequest) (*api.LedgerPage, error) {
	if _, err := c.permit(ctx, command{account.GameMaster, "ledger.list", ""}); err != nil {
		return nil, err
	}
	return fetch(ctx, c.db.Holding(r.Key), func(db *gorm.DB) (*api.LedgerPage, error) {
		if (r.Key == 0) == (r.Item == 0) {
			return nil, api.Refuse(api.Code_INVALID, "key", "give either a key or an item")
		}
		follow, id := ledger.OfKey, r.Key
		if r.Item != 0 {
			follow, id = ledger.OfItem, r.Item
		}
		found, err := follow(db, id, page.Request{Cursor: r.Cursor, Limit: int(r.Limit)})
		if err != nil {
			return nil, err
		}
		mentioned := []int64{r.Key}
		for _, entry := range found.Rows {
			mentioned = append(mentioned, entry.SourceID, entry.TargetID)
		}
		names, err := nameKeys(db, mentioned...)
		return &api.LedgerPage{Entries: page.Map(found, ledger.Message), Next: found.Next, Names: names}, err
	})
}
