package accounts

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/repo"
)

// Barred says why the account may not play now, or returns nil.
func (r Record) Barred() *api.Refusal {
	if r.LockedAt != nil {
		return api.RefuseKey(api.Code_ACCOUNT_LOCKED, r.ID, "the account is locked")
	}
	for _, s := range r.Suspensions {
		switch {
		case !r.inForce(s):
		case s.EndsAt == nil:
			return api.RefuseKey(api.Code_ACCOUNT_SUSPENDED, r.ID, "the account is suspended: %s", s.Reason)
		default:
			return api.RefuseKey(api.Code_ACCOUNT_SUSPENDED, r.ID, "the account is suspended until %s: %s",
				s.EndsAt.UTC().Format(time.RFC3339), s.Reason)
		}
	}
	return nil
}

// Barred returns why each of these accounts may not play now. Those that may are left out.
// OFFSET 0 keeps the planner from reading every suspension there is.
func Barred(ctx context.Context, from repo.Reader, ids []int64) (map[int64]*api.Refusal, error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (map[int64]*api.Refusal, error) {
		var suspects []Record
		err := records(db).Where("a.id = ANY(?)", models.Array[int64](ids)).
			Where("a.locked_at IS NOT NULL OR EXISTS (SELECT FROM account.suspensions WHERE account_id = a.id OFFSET 0)").Scan(&suspects).Error
		barred := make(map[int64]*api.Refusal)
		for _, record := range suspects {
			if refusal := record.Barred(); refusal != nil {
				barred[record.ID] = refusal
			}
		}
		return barred, err
	})
}

// NewlyBarred returns the accounts whose lock or suspension began within the given time.
func NewlyBarred(ctx context.Context, from repo.Reader, within time.Duration) ([]int64, error) {
	return repo.Scan[[]int64](ctx, from, `SELECT id FROM account.accounts WHERE locked_at > now() - $1::interval
		UNION SELECT account_id FROM account.suspensions WHERE starts_at BETWEEN now() - $1::interval AND now()`, within)
}

// ReadBars queues a query that tells found why each of these accounts may not play now, or nil if it may.
// One that does not exist is left out.
func ReadBars(batch *pgx.Batch, ids []int64, found func(id int64, barred *api.Refusal)) {
	batch.Queue(`SELECT id, locked_at, `+suspensionColumns+` FROM account.accounts AS a WHERE id = ANY($1)`, ids).Query(func(rows pgx.Rows) error {
		var r Record
		_, err := pgx.ForEachRow(rows, []any{&r.ID, &r.LockedAt, &r.ReadAt, &r.Suspensions}, func() error {
			found(r.ID, r.Barred())
			return nil
		})
		return err
	})
}
