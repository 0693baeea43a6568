package admin

import (
	"context"
	"time"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
)

// maxSuspensionYears keeps every end a date that can be stored and printed.
const maxSuspensionYears = 100

// LockAccount bars an account until it is unlocked, and kicks its characters.
func (c *Commands) LockAccount(ctx context.Context, r *adminapi.AccountRequest) (*api.Account, error) {
	return c.bar(ctx, command{account.GameMaster, "account.lock", r.Account}, setLocked(true))
}

// UnlockAccount lifts a lock. Suspensions stay.
func (c *Commands) UnlockAccount(ctx context.Context, r *adminapi.AccountRequest) (*api.Account, error) {
	return c.changeAccount(ctx, command{account.GameMaster, "account.unlock", r.Account}, setLocked(false))
}

func setLocked(locked bool) func(*attempt, repo.Tx, accounts.Record) error {
	return func(_ *attempt, tx repo.Tx, held accounts.Record) error {
		return accounts.SetLocked(tx, held.ID, locked)
	}
}

// SuspendAccount bars an account for a time, and kicks its characters when that starts.
func (c *Commands) SuspendAccount(ctx context.Context, r *adminapi.SuspendAccountRequest) (*api.Account, error) {
	cmd := command{account.GameMaster, "account.suspend", r.Account}
	return c.bar(ctx, cmd, func(a *attempt, tx repo.Tx, held accounts.Record) error {
		suspension, err := suspensionOf(r, held.ReadAt)
		if err != nil {
			return err
		}
		suspension.ImposedBy = a.caller.Name
		a.Details["reason"], a.Details["from"], a.Details["until"] = r.Reason, suspension.StartsAt.UTC().Format(time.RFC3339), "forever"
		if suspension.EndsAt != nil {
			a.Details["until"] = suspension.EndsAt.UTC().Format(time.RFC3339)
		}
		return accounts.Suspend(tx, held, suspension)
	})
}

func suspensionOf(r *adminapi.SuspendAccountRequest, now time.Time) (account.Suspension, error) {
	s := account.Suspension{StartsAt: now, Reason: r.Reason}
	if r.StartsAt.AsTime().After(now) {
		s.StartsAt = r.StartsAt.AsTime()
	}
	switch {
	case r.GetDuration() != nil:
		s.EndsAt = new(s.StartsAt.Add(r.GetDuration().AsDuration()))
	case r.GetUntil() != nil:
		s.EndsAt = new(r.GetUntil().AsTime())
	case !r.GetForever():
		return s, api.Refuse(api.Code_INVALID, "end", "give a duration, a time, or forever")
	}
	horizon := now.AddDate(maxSuspensionYears, 0, 0)
	switch {
	case s.EndsAt != nil && !s.EndsAt.After(s.StartsAt):
		return s, api.Refuse(api.Code_INVALID, "end", "must be in the future, and after the start")
	case s.StartsAt.After(horizon) || s.EndsAt != nil && s.EndsAt.After(horizon):
		return s, api.Refuse(api.Code_INVALID, "end", "must be within %d years, or else forever", maxSuspensionYears)
	}
	return s, requireReason(r.Reason, api.MaxTextSize)
}

// UnsuspendAccount lifts an account's suspensions. A lock stays.
func (c *Commands) UnsuspendAccount(ctx context.Context, r *adminapi.AccountRequest) (*api.Account, error) {
	cmd := command{account.GameMaster, "account.unsuspend", r.Account}
	return c.changeAccount(ctx, cmd, func(_ *attempt, tx repo.Tx, held accounts.Record) error {
		return accounts.Unsuspend(tx, held.ID)
	})
}

// bar changes an account and then kicks its characters. The kick has a transaction of its own,
// since accounts and a realm need not share a database.
func (c *Commands) bar(ctx context.Context, cmd command, work func(*attempt, repo.Tx, accounts.Record) error) (*api.Account, error) {
	barred, err := c.changeAccount(ctx, cmd, work)
	if err == nil {
		_ = c.kickAccounts(ctx, barred.Id) // The account is barred all the same, and the sweep kicks what this misses.
	}
	return barred, err
}
