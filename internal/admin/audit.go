package admin

import (
	"context"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo/ops"
	"github.com/nexus/nexus/repo/page"
)

// ListAudit lists the audit, newest first.
func (c *Commands) ListAudit(ctx context.Context, r *adminapi.ListAuditRequest) (*adminapi.AuditPage, error) {
	if _, err := c.permit(ctx, command{account.Administrator, "audit.list", ""}); err != nil {
		return nil, err
	}
	db := c.databaseOf(r.Action)
	if r.Accounts || r.Action == "" && api.IsAccount(r.Key) {
		db = db.Accounts()
	}
	found, err := ops.ListAudit(ctx, db, ops.AuditFilter{Actor: r.Actor, Action: r.Action, KeyID: r.Key}, page.From(r.Page))
	return &adminapi.AuditPage{Entries: page.Map(found, ops.AuditMessage), Next: found.Next}, err
}
