package realm

import (
	"cmp"
	"context"
	"errors"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/internal/receipts"
)

// A Shop spends an account's currency on a parcel for one of its characters.
//
// In one database that is one transaction. With accounts apart it is three, each safe to repeat: the
// debit with a row in the outbox, the realm's grant, and a note in the outbox that it is done.
type Shop struct {
	db    *repo.DB
	store *Store
	ids   *repo.IDs // of parcels
}

// NewShop returns the shop.
func NewShop(db *repo.DB, store *Store) *Shop {
	const idBlockSize = 100
	return &Shop{db, store, repo.LazyIDs(db, idBlockSize)}
}

// Purchase answers with the parcel once it is delivered. After a refusal the account has its money.
func (s *Shop) Purchase(ctx context.Context, request *api.PurchaseRequest) (*api.Answer, error) {
	if err := cmp.Or(request.Validate().Err(), s.db.Reachable(), s.db.Accounts().Reachable()); err != nil {
		return nil, err
	}
	o := order{PurchaseRequest: request}
	o.operation, _ = api.ParseOperation(request.Operation) // it is valid
	here, err := s.db.Lineage(ctx)
	if err != nil {
		return nil, err
	}
	var wrongBuyer *api.Refusal
	err = s.db.Read(ctx, func(db *gorm.DB) (err error) {
		wrongBuyer, err = checkBuyer(db, request)
		return err
	})
	if err == nil {
		o.parcel, err = s.ids.Next(ctx)
	}
	if err != nil {
		return nil, err
	}

	answer := &api.Answer{}
	pay := func(tx repo.Tx) error {
		if err := s.takeOrder(tx, o, here); err != nil {
			return err
		}
		if wrongBuyer != nil { // only here, so that a resend gets its first answer
			return wrongBuyer
		}
		answer.Key = o.parcel
		return s.charge(tx, o, here)
	}
	for {
		err = receipts.Once(ctx, s.db.Accounts(), request, answer, pay)
		earlier, waits := errors.AsType[undeliveredError](err)
		if !waits {
			break
		}
		// Only its outcome says whether this one is a repeat.
		if _, err := s.deliver(ctx, earlier.first, here); err != nil {
			return nil, err
		}
	}
	if err == nil && s.db.SharesAccounts() {
		err = s.deliverNow(ctx, o, here)
	}
	if err != nil {
		return nil, err
	}
	return answer, nil
}

func checkBuyer(db *gorm.DB, request *api.PurchaseRequest) (*api.Refusal, error) {
	var owns bool
	err := db.Raw(`SELECT EXISTS (SELECT FROM realm.characters WHERE id = ? AND account_id = ? AND deleted_at IS NULL)`,
		request.Character, request.Account).Scan(&owns).Error
	if err == nil && !owns {
		return api.RefuseKey(api.Code_NOT_FOUND, request.Character, "account %d has no character %d", request.Account, request.Character).In("character"), nil
	}
	return nil, err
}

// charge takes the price, and with it either delivers the parcel or leaves the order in the outbox.
func (s *Shop) charge(tx repo.Tx, o order, here account.Lineage) error {
	if err := o.debit(tx, s.store.Accounts()); err != nil {
		return err
	}
	if !s.db.SharesAccounts() {
		return o.grant(tx, s.store)
	}
	request, err := o.MarshalVT()
	if err != nil {
		return err
	}
	return tx.Create(&account.Purchase{Operation: o.operation, AccountID: o.Account, RealmID: here.RealmID, ParcelID: o.parcel, Request: request}).Error
}
