package realm

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// deliverNow finishes an order that has been paid for, by this call or an earlier one.
func (s *Shop) deliverNow(ctx context.Context, o order, here account.Lineage) error {
	var row account.Purchase
	err := s.db.Accounts().Read(ctx, func(db *gorm.DB) error {
		return db.Take(&row, "operation = ? AND realm_id = ?", o.operation, here.RealmID).Error
	})
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return api.Refuse(api.Code_OPERATION_REUSED, "operation", "was already used in another realm")
	}
	if err == nil && row.Refusal == nil {
		row.Refusal, err = s.deliver(ctx, row, here)
	}
	if err != nil || row.Refusal == nil {
		return err
	}
	refusal := &api.Refusal{}
	if err := refusal.UnmarshalVT(row.Refusal); err != nil {
		return err
	}
	return refusal
}

// deliver has the realm decide a purchase, once, and tells the outbox. It returns the realm's refusal, if any.
func (s *Shop) deliver(ctx context.Context, row account.Purchase, here account.Lineage) (refusal []byte, err error) {
	o := order{&api.PurchaseRequest{}, row.Operation, row.ParcelID}
	if err := o.UnmarshalVT(row.Request); err != nil {
		return nil, err
	}
	err = s.db.Transact(ctx, func(tx repo.Tx) (err error) {
		refusal, err = s.grantOnce(tx, o)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case refusal == nil:
		return nil, s.markDelivered(ctx, here, row.Operation)
	}
	return refusal, s.db.Accounts().Transact(ctx, func(tx repo.Tx) error {
		first := tx.Model(&account.Purchase{Operation: o.operation}).Where("refusal IS NULL").Update("refusal", refusal)
		if first.RowsAffected == 0 {
			return first.Error
		}
		if err := o.freeOrder(tx); err != nil {
			return err
		}
		err := o.refund(tx, s.store.Accounts())
		if full := api.RefusalOf(err); full != nil { // it is no answer, since the refund is still owed
			return fmt.Errorf("refund purchase %s: %s", o.operation, full.Message)
		}
		return err
	})
}

func (s *Shop) grantOnce(tx repo.Tx, o order) (refusal []byte, err error) {
	// One stuck character must not hold up the whole outbox.
	if err := tx.Exec(`SET LOCAL lock_timeout = '100ms'`).Error; err != nil {
		return nil, err
	}
	// A repeat writes too, so that its COMMIT waits until a synchronous standby has the grant.
	var first bool
	err = tx.Raw(`INSERT INTO realm.grants AS g (operation) VALUES (?) ON CONFLICT (operation) DO UPDATE SET refusal = g.refusal
		RETURNING OLD.operation IS NULL, refusal`, o.operation).Row().Scan(&first, &refusal)
	if err != nil || !first {
		return refusal, err
	}
	err = s.grantOrder(tx, o)
	if refused := api.RefusalOf(err); refused != nil {
		if refusal, err = refused.MarshalVT(); err == nil {
			err = tx.Model(&realm.Grant{Operation: o.operation}).Update("refusal", refusal).Error
		}
	}
	return refusal, err
}

func (s *Shop) markDelivered(ctx context.Context, here account.Lineage, operations ...uuid.UUID) error {
	return s.db.Accounts().Transact(ctx, func(tx repo.Tx) error {
		return tx.Model(&account.Purchase{}).Where("operation IN ?", operations).Update("delivered_in", here.RecoveredAt).Error
	})
}
