package admin

import (
	"cmp"
	"context"
	"time"

	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/repo/reports"
)

// newlyBarred outlasts any transaction that could race a bar.
const newlyBarred = 2 * time.Minute

// KickNewlyBarred catches what the commands cannot: a claim that raced one, a suspension that starts later,
// a bar from another realm, and a host that ignored a kick. Its cost does not grow with the players online.
func (c *Commands) KickNewlyBarred(ctx context.Context) error {
	ids, err := accounts.NewlyBarred(ctx, c.db.Accounts(), newlyBarred)
	if err != nil || len(ids) == 0 {
		return err
	}
	return c.kickAccounts(ctx, ids...)
}

// BarredSweep returns a step that checks the next few online characters, and kicks those of barred accounts.
// It catches bars that are no longer new, as after an outage. A step that checks fewer than its limit has ended a round.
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
