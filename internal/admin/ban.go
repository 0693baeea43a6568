package admin

import (
	"cmp"
	"context"
	"time"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/repo/reports"
)

// maxSuspensionYears keeps every end a date that can be stored and printed.
const maxSuspensionYears = 100

// LockAccount bars an account until it is unlocked, and kicks its characters.
func (c *Commands) LockAccount(ctx context.Context, r *adminapi.AccountRequest) (*api.Account, error) {
	return c.bar(ctx, action.LockAccount, r.Account, setLocked(true))
}

// UnlockAccount lifts a lock. Suspensions stay.
func (c *Commands) UnlockAccount(ctx context.Context, r *adminapi.AccountRequest) (*api.Account, error) {
	return c.changeAccount(ctx, action.UnlockAccount, r.Account, setLocked(false))
}

func setLocked(locked bool) func(*attempt, repo.Tx, accounts.Record) error {
	return func(_ *attempt, tx repo.Tx, held accounts.Record) error {
		return accounts.SetLocked(tx, held.ID, locked)
	}
}

// SuspendAccount bars an account for a time, and kicks its characters when that starts.
func (c *Commands) SuspendAccount(ctx context.Context, r *adminapi.SuspendAccountRequest) (*api.Account, error) {
	return c.bar(ctx, action.SuspendAccount, r.Account, func(a *attempt, tx repo.Tx, held accounts.Record) error {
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
	return c.changeAccount(ctx, action.UnsuspendAccount, r.Account, func(_ *attempt, tx repo.Tx, held accounts.Record) error {
		return accounts.Unsuspend(tx, held.ID)
	})
}

// bar locks or suspends an account, and then kicks its characters. The kick has a transaction of its own,
// since accounts and a realm need not share a database.
func (c *Commands) bar(ctx context.Context, act action.Action, target string, work func(*attempt, repo.Tx, accounts.Record) error) (*api.Account, error) {
	barred, err := c.changeAccount(ctx, act, target, work)
	if err == nil {
		_ = c.kickAccounts(ctx, barred.Id) // The account is barred all the same, and the sweep kicks what this misses.
	}
	return barred, err
}

// newlyBarred is how long a lock or suspension counts as new. It is longer than any transaction that could race one.
const newlyBarred = 2 * time.Minute

// KickNewlyBarred catches what the commands cannot: a claim that raced one, a suspension that starts later,
// a lock from another realm, and a host that ignored a kick. Its cost does not grow with the players online.
func (c *Commands) KickNewlyBarred(ctx context.Context) error {
	ids, err := accounts.NewlyBarred(ctx, c.db.Accounts(), newlyBarred)
	if err != nil || len(ids) == 0 {
		return err
	}
	return c.kickAccounts(ctx, ids...)
}

// BarredSweep returns a step that checks the next few online characters, and kicks those of barred accounts.
// It catches older locks, as after an outage. A step that checks fewer than its limit has ended a round.
func (c *Commands) BarredSweep() func(ctx context.Context, limit int) (checked int, err error) {
	var after int64
	return func(ctx context.Context, limit int) (int, error) {
		players, err := reports.Players(ctx, c.db, after, limit)
		if after = 0; len(players) == limit {
			after = players[limit-1].ID
		}
		return len(players), cmp.Or(err, c.kickBarred(ctx, players))
	}
}

func (c *Commands) kickAccounts(ctx context.Context, ids ...int64) error {
	players, err := reports.PlayersOf(ctx, c.db, ids)
	return cmp.Or(err, c.kickBarred(ctx, players))
}

// kickBarred kicks those of the players whose accounts are locked or suspended.
func (c *Commands) kickBarred(ctx context.Context, players []reports.Player) error {
	if len(players) == 0 {
		return nil
	}
	ids := make([]int64, len(players))
	for i, player := range players {
		ids[i] = player.AccountID
	}
	barred, err := accounts.Barred(ctx, c.db.Accounts(), ids)
	if err != nil || len(barred) == 0 {
		return err
	}
	var kicks []realm.Kick
	for _, player := range players {
		if why := barred[player.AccountID]; why != nil {
			kicks = append(kicks, realm.Kick{Character: player.ID, Reason: why.Message})
		}
	}
	return c.db.Transact(ctx, func(tx repo.Tx) error { return realm.KickAll(tx, kicks) })
}
