package admin

import (
	"context"
	"fmt"
	"strings"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	opsmodel "github.com/nexus/nexus/models/ops"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/ops"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/privacy"
	"github.com/nexus/nexus/repo/reports"
)

// An attempt is one run of a command, and the audit entry that it is drafting.
// Put nothing secret in Details, and nothing unchecked that could be a misplaced password.
type attempt struct {
	opsmodel.AuditEntry
	caller Caller
	db     *repo.DB
	// character is the command's target after the commit, if the target is a character.
	character reports.Character
	// historyPoint is the id of the point that was saved before the change, or 0.
	historyPoint int64
}

// databaseOf says where a command works, and so where it is audited.
func (c *Commands) databaseOf(act action.Action) *repo.DB {
	if act.InAccounts {
		return c.db.Accounts()
	}
	return c.db
}

// permit starts an attempt. If the caller's role is too low, it audits a denial and returns that.
func (c *Commands) permit(ctx context.Context, act action.Action, target string) (*attempt, error) {
	return c.permitOn(ctx, act, target, 0)
}

// permitOn is permit for a command whose key is already known, so that a denial is filed under it too.
func (c *Commands) permitOn(ctx context.Context, act action.Action, target string, key int64) (*attempt, error) {
	caller := callerOf(ctx)
	a := &attempt{caller: caller, db: c.databaseOf(act), AuditEntry: opsmodel.AuditEntry{
		Actor: caller.Name, Channel: string(caller.Channel), Action: act.Name, Target: target, KeyID: key,
		Details: make(map[string]string),
	}}
	if !caller.Role.AtLeast(act.Role) {
		return nil, a.refuse(ctx, api.Refuse(api.Code_FORBIDDEN, "", "%s needs the role %s", act.Name, act.Role))
	}
	return a, nil
}

// change runs a command that changes something. Its body makes the change with commit.
// If the body returns a refusal, that is recorded.
func change[T any](ctx context.Context, c *Commands, act action.Action, target string, body func(*attempt) (*T, error)) (*T, error) {
	a, err := c.permit(ctx, act, target)
	if err != nil {
		return nil, err
	}
	result, err := body(a)
	if refusal := api.RefusalOf(err); refusal != nil {
		return nil, a.refuse(ctx, refusal)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// read runs a command that changes nothing. Only a denial is recorded.
func read[T any](ctx context.Context, c *Commands, act action.Action, target string, query func(*repo.DB) (*T, error)) (*T, error) {
	if _, err := c.permit(ctx, act, target); err != nil {
		return nil, err
	}
	result, err := query(c.databaseOf(act))
	if err != nil {
		return nil, err
	}
	return result, nil
}

// commit makes a change and its audit entry in one transaction: both happen, or neither.
func (a *attempt) commit(ctx context.Context, work func(tx repo.Tx) error) error {
	return a.db.Transact(ctx, func(tx repo.Tx) error {
		if err := work(tx); err != nil {
			return err
		}
		a.Outcome = opsmodel.Done
		return ops.Audit(tx, a.AuditEntry)
	})
}

// refuse records a refusal and returns it. A caller cannot avoid the record by hanging up.
func (a *attempt) refuse(ctx context.Context, refusal *api.Refusal) error {
	err := a.db.Transact(context.WithoutCancel(ctx), func(tx repo.Tx) error {
		entry, err := privacy.Anonymize(tx, a.AuditEntry)
		if err != nil {
			return err
		}
		return ops.AuditRefusal(tx, entry, refusal)
	})
	if err != nil {
		return fmt.Errorf("audit a refused command: %w", err)
	}
	return refusal
}

// ListAudit lists the audit, newest first.
func (c *Commands) ListAudit(ctx context.Context, r *adminapi.ListAuditRequest) (*adminapi.AuditPage, error) {
	if _, err := c.permit(ctx, action.ListAudit, ""); err != nil {
		return nil, err
	}
	db := c.databaseOf(action.Named(r.Action))
	if r.Accounts || r.Action == "" && api.IsAccount(r.Key) {
		db = db.Accounts()
	}
	found, err := ops.ListAudit(ctx, db, ops.AuditFilter{Actor: r.Actor, Action: r.Action, KeyID: r.Key}, page.From(r.Page))
	return &adminapi.AuditPage{Entries: page.Map(found, ops.AuditMessage), Next: found.Next}, err
}

// requireReason refuses an operator's reason that is blank, is not text, or is over limit bytes.
func requireReason(reason string, limit int) error {
	if strings.TrimSpace(reason) == "" {
		return api.Refuse(api.Code_INVALID, "reason", "is required")
	}
	return api.CheckText("reason", reason, limit).Err()
}
