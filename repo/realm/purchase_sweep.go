package realm

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// OutboxSweep returns a step that finishes the next few purchases that are due: those that a crash
// interrupted, and after a recovery all of them. A step that finds fewer than its limit has ended a round.
func (s *Shop) OutboxSweep() func(ctx context.Context, limit int) (found int, err error) {
	var after account.Purchase // so that those that keep failing starve no others
	return func(ctx context.Context, limit int) (int, error) {
		var due []account.Purchase
		here, err := s.db.Lineage(ctx)
		if err == nil {
			err = s.db.Accounts().Read(ctx, func(db *gorm.DB) error {
				return db.Where("realm_id = ? AND refusal IS NULL AND delivered_in < ? AND (delivered_in, operation) > (?, ?)",
					here.RealmID, here.RecoveredAt, after.DeliveredIn, after.Operation).Order("delivered_in, operation").Limit(limit).Find(&due).Error
			})
		}
		if after = (account.Purchase{}); err != nil || len(due) == 0 {
			return 0, err
		}
		if len(due) == limit {
			after = due[limit-1]
		}
		return len(due), s.deliverAll(ctx, due, here)
	}
}

// deliverAll passes in bulk over those that the realm has, which after a restore is nearly all.
func (s *Shop) deliverAll(ctx context.Context, due []account.Purchase, here account.Lineage) error {
	operations := make([]uuid.UUID, len(due))
	for i, row := range due {
		operations[i] = row.Operation
	}
	var granted []uuid.UUID
	err := s.db.Transact(ctx, func(tx repo.Tx) error {
		// Locking writes, so the COMMIT waits until a synchronous standby has these grants too.
		return tx.Model(&realm.Grant{}).Clauses(clause.Locking{Strength: "KEY SHARE"}).
			Where("operation IN ? AND refusal IS NULL", operations).Pluck("operation", &granted).Error
	})
	if err == nil && len(granted) > 0 {
		err = s.markDelivered(ctx, here, granted...)
	}
	if err != nil {
		return err
	}
	for _, row := range due {
		if slices.Contains(granted, row.Operation) {
			continue
		}
		_, failure := s.deliver(ctx, row, here)
		if err = errors.Join(err, failure); repo.CodeOf(failure) == repo.Unavailable || ctx.Err() != nil {
			break
		}
	}
	return err
}
