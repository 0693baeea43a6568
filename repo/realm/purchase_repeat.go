package realm

import (
	"cmp"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// deliveryMark keeps the realm's record of an order apart from that of the accounts database. No order's id has a NUL.
const deliveryMark = "\x00delivered"

// An undeliveredError says that an earlier purchase with the same order has been paid for, and may yet be refunded.
type undeliveredError struct{ first account.Purchase }

func (undeliveredError) Error() string { return "an earlier purchase with this order is not finished" }

// recordOf returns the record of a purchase's order. It counts the realm's identity, since the ids of characters repeat between realms.
func (s *Shop) recordOf(o order, mark string) *realm.Order {
	content := o.CloneVT()
	content.Operation = string(s.store.signingKey)
	return rules.NewOrder(o.Order+mark, content)
}

// takeOrder uses up a purchase's order id, if it has one, in the database that takes the price.
func (s *Shop) takeOrder(tx repo.Tx, o order, here account.Lineage) error {
	if o.Order == "" {
		return nil
	}
	repeat := takeOrder(tx, s.recordOf(o, ""))
	if api.RefusalOf(repeat).GetCode() != api.Code_ORDER_APPLIED || !s.db.SharesAccounts() {
		return repeat
	}
	var due []account.Purchase
	err := tx.Find(&due, "account_id = ? AND realm_id = ? AND refusal IS NULL AND delivered_in < ?", o.Account, here.RealmID, here.RecoveredAt).Error
	for i := 0; err == nil && i < len(due); i++ {
		var earlier api.PurchaseRequest
		if err = earlier.UnmarshalVT(due[i].Request); earlier.Order == o.Order {
			return undeliveredError{due[i]}
		}
	}
	return cmp.Or(err, repeat)
}

// grantOrder is the realm's part of a purchase from a shared accounts database. The realm records the
// order too, so that it is not delivered again after that database has been restored and has forgotten it.
func (s *Shop) grantOrder(tx repo.Tx, o order) error {
	if o.Order == "" {
		return o.grant(tx, s.store)
	}
	return tx.Nest(func(tx repo.Tx) error {
		if err := takeOrder(tx, s.recordOf(o, deliveryMark)); err != nil {
			return err
		}
		return o.grant(tx, s.store)
	})
}

// freeOrder lets the order of a purchase that is being refunded be tried again.
func (o order) freeOrder(tx repo.Tx) error {
	if o.Order == "" {
		return nil
	}
	return tx.Delete(&realm.Order{}, "id = ?", rules.OrderID(o.Order)).Error
}
