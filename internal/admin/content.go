package admin

import (
	"context"
	"fmt"
	"strconv"

	contentmodel "github.com/nexus/nexus/models/content"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/content"
)

// LoadContent replaces the content with a set that was read from source.
// If only the search for items of removed definitions fails, the report comes with the error.
func (c *Commands) LoadContent(ctx context.Context, source string, set *contentmodel.Set, progress func(done, total int)) (*content.Report, error) {
	report, err := change(ctx, c, action.LoadContent, source, func(a *attempt) (report *content.Report, err error) {
		err = a.commit(ctx, func(tx repo.Tx) (err error) {
			if report, err = content.Load(tx, set, progress); err != nil {
				return err
			}
			var added, changed, removed int
			for _, kind := range report.Kinds {
				added, changed, removed = added+len(kind.Added), changed+len(kind.Changed), removed+len(kind.Removed)
			}
			a.Details["from"], a.Details["to"] = report.Previous, report.Version
			a.Details["added"], a.Details["changed"], a.Details["removed"] = strconv.Itoa(added), strconv.Itoa(changed), strconv.Itoa(removed)
			return nil
		})
		return report, err
	})
	if err != nil {
		return nil, err
	}
	if err := report.CountUses(ctx, c.db); err != nil {
		return report, fmt.Errorf("the content is loaded, but the search for items of removed definitions failed: %w", err)
	}
	return report, nil
}

// PreviewContent reports what LoadContent would do.
func (c *Commands) PreviewContent(ctx context.Context, source string, set *contentmodel.Set) (*content.Report, error) {
	return read(ctx, c, action.PreviewContent, source, func(db *repo.DB) (report *content.Report, err error) {
		err = db.Transact(ctx, func(tx repo.Tx) (err error) {
			report, err = content.Compare(tx, set)
			return err
		})
		if err != nil {
			return nil, err
		}
		return report, report.CountUses(ctx, db)
	})
}
