package realm

import (
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/repo"
)

// An order is a purchase as moves. Every ledger that it reaches files them under its one operation.
type order struct {
	*api.PurchaseRequest
	operation uuid.UUID
	parcel    int64
}

func (o order) debit(tx repo.Tx, accounts *Store) error {
	burn := &api.Burn{From: o.Account, Reason: o.Reason, What: &api.Burn_Money{Money: o.Price}}
	return o.move(tx, accounts, "price", &api.Move{Move: &api.Move_Burn{Burn: burn}})
}

func (o order) refund(tx repo.Tx, accounts *Store) error {
	return o.move(tx, accounts, "price", mint(&api.Mint{To: o.Account, Reason: "refund: " + o.Reason, What: &api.Mint_Money{Money: o.Price}}))
}

func (o order) grant(tx repo.Tx, store *Store) error {
	send := &api.SendParcel{Parcel: o.parcel, Recipient: o.Character, Label: o.Label, Message: o.Message}
	moves := []*api.Move{{Move: &api.Move_SendParcel{SendParcel: send}}}
	for _, item := range o.Items {
		moves = append(moves, mint(&api.Mint{To: o.parcel, Reason: o.Reason, What: &api.Mint_Item{Item: item}}))
	}
	for _, currency := range slices.Sorted(maps.Keys(o.Currencies)) {
		money := &api.Money{Currency: currency, Amount: o.Currencies[currency]}
		moves = append(moves, mint(&api.Mint{To: o.parcel, Reason: o.Reason, What: &api.Mint_Money{Money: money}}))
	}
	return o.move(tx, store, "character", moves...)
}

func mint(move *api.Mint) *api.Move { return &api.Move{Move: &api.Move_Mint{Mint: move}} }

// move makes moves, and blames a field of the purchase if they are refused, which writes nothing.
func (o order) move(tx repo.Tx, store *Store, field string, moves ...*api.Move) error {
	return store.Within(tx, func(w *rules.Workspace) error {
		_, refusal := w.Transfer(o.operation, &api.TransferRequest{Moves: moves})
		if refusal != nil {
			refusal.Field = field
		}
		return refusal.Err()
	})
}
