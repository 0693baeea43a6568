package privacy

import (
	"context"
	"errors"
	"time"

	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// settlingTime is longer than any transaction. After it no earlier erasure can still commit,
// and no character can still be created by a request that saw the account.
const settlingTime = time.Minute

// numberedAt is the counter that says in which recovery of the accounts database realm.LastErasure was counted.
// A restore can give the same numbers to other erasures, so the realm then goes through them all again.
const numberedAt = "erasures_numbered_at"

// Recorded returns the record of an account's erasure, or a zero one.
func Recorded(ctx context.Context, from repo.Reader, id int64) (Erasure, error) {
	stored, err := repo.Scan[account.Erasure](ctx, from, `SELECT * FROM account.erasures WHERE account_id = ?`, id)
	return Erasure{Erasure: stored}, err
}

// Sweep returns a step that applies the next few erasures to the realm. Each is applied in every round
// until it has settled. A step that finds fewer than its limit has ended a round.
func (p People) Sweep() func(ctx context.Context, limit int) (found int, err error) {
	var after int64     // so that one which keeps failing starves no others
	var unfinished bool // an earlier erasure of this round has failed or not settled
	var numbering int64 // the recovery in which after was counted
	return func(ctx context.Context, limit int) (int, error) {
		recoveredAt, err := repo.Scan[int64](ctx, p.db.Accounts(), `SELECT value FROM realm.counters WHERE name = ?`, realm.RecoveredAt)
		if err != nil {
			return 0, err
		}
		if recoveredAt != numbering {
			after, unfinished, numbering = 0, false, recoveredAt
		}
		due, failures := p.due(ctx, numbering, after, limit)
		var horizon int64
		for _, row := range due {
			err := p.EraseFromRealm(ctx, Erasure{Erasure: row.Erasure})
			if unfinished = unfinished || err != nil || !row.Settled; !unfinished {
				horizon = row.Number
			}
			if after, failures = row.Number, errors.Join(failures, err); repo.CodeOf(err) == repo.Unavailable || ctx.Err() != nil {
				break
			}
		}
		if len(due) < limit {
			after, unfinished = 0, false
		}
		return len(due), errors.Join(failures, p.advance(ctx, numbering, horizon))
	}
}

type dueErasure struct {
	account.Erasure
	Settled bool
}

func (p People) due(ctx context.Context, numbering, after int64, limit int) ([]dueErasure, error) {
	horizon, err := repo.Scan[int64](ctx, p.db, `SELECT coalesce(max(value), 0) FROM realm.counters
		WHERE name = ? AND (SELECT value FROM realm.counters WHERE name = ?) = ?`, realm.LastErasure, numberedAt, numbering)
	if err != nil {
		return nil, err
	}
	// One that is dated in the future would otherwise be applied again in every round until then.
	return repo.Scan[[]dueErasure](ctx, p.db.Accounts(), `SELECT e.*, at NOT BETWEEN realm.trusted_now(settling) - settling AND now() + settling AS settled
		FROM account.erasures AS e, make_interval(secs => ?) AS settling WHERE number > ? ORDER BY number LIMIT ?`,
		settlingTime.Seconds(), max(horizon, after), limit)
}

// advance may undo what a quicker node has noted, which only repeats some erasures.
func (p People) advance(ctx context.Context, numbering, horizon int64) error {
	if horizon == 0 {
		return nil
	}
	return p.db.Transact(ctx, func(tx repo.Tx) error {
		return tx.Save([]realm.Counter{{Name: realm.LastErasure, Value: horizon}, {Name: numberedAt, Value: numbering}}).Error
	})
}
