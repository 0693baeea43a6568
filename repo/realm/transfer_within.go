package realm

import (
	"context"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/repo"
)

// NewID returns an id that no item or key of the realm has.
func (s *Store) NewID(ctx context.Context) (int64, error) { return s.ids.Next(ctx) }

// TransferWithin makes a transfer among unclaimed keys in the caller's transaction, which is in the database
// of the accounts or else of the realm. After an error, a refusal too, that transaction must not commit.
func (s *Store) TransferWithin(tx repo.Tx, inAccounts bool, transfer *api.TransferRequest) error {
	if len(transfer.GetSaves()) > 0 || transfer.GetOperation() != "" {
		return api.Refuse(api.Code_INVALID, "saves", "and operation must be left out in a module's transaction")
	}
	operation := api.NewOperation()
	request := api.NewRequest(&api.TransferRequest{Operation: operation.String(), Moves: transfer.GetMoves()})
	if refusal := request.Validate(); refusal != nil {
		return refusal
	}
	if s.accounts != nil && inAccounts && request.CarriesMessages() {
		return api.Refuse(api.Code_ACROSS_DATABASES, "moves", "accounts have a database of their own, so a message goes from the realm side")
	}
	for _, key := range request.Keys() {
		if s.accounts != nil && api.IsAccount(key) != inAccounts {
			return api.RefuseKey(api.Code_ACROSS_DATABASES, key, "accounts have a database of their own, and %d is not on this transaction's side", key).In("moves")
		}
	}
	if refusal := api.CheckText("order", transfer.Order, api.MaxOrderSize); refusal != nil {
		return refusal
	}
	store := s
	if inAccounts {
		store = s.Accounts()
	}
	return store.Within(tx, func(w *rules.Workspace) error {
		w.Prefetch([]*api.Request{request}) // It locks the keys in order, and before the order, as the queue does.
		if transfer.Order != "" {
			if err := takeOrder(tx, rules.OrderOf(transfer)); err != nil {
				return err
			}
		}
		_, refusal := w.Decide(operation, request)
		return refusal.Err()
	})
}
