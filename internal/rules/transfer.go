package rules

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

var transferRules = []rule{
	ruleFor(func(w *Workspace, r *api.TransferRequest) (refusal *api.Refusal) {
		w.answer.Effects, refusal = w.Transfer(w.transfer.operation, r)
		return refusal
	}, (*Workspace).wantTransfer),
	ruleFor(func(w *Workspace, pay *api.Pay) *api.Refusal {
		if refusal := cmp.Or(w.checkParty(pay.From).In("from"), w.checkParty(pay.To).In("to")); refusal != nil {
			return refusal
		}
		return w.pay(pay.From, pay.To, pay.Currency, pay.Amount, "").In("amount")
	}, func(*Workspace, *api.Pay) {}),
}

func (w *Workspace) wantTransfer(request *api.TransferRequest) {
	if request.Order != "" {
		w.Orders.want(OrderID(request.Order))
	}
	for _, save := range request.Saves {
		w.wantSave(save)
	}
	for _, move := range request.Moves {
		payload := move.Payload()
		ruleOf(payload).prefetch(w, payload)
	}
}

// transfer is what the moves of one operation share.
type transfer struct {
	operation uuid.UUID
	saved     []*realm.Key // each claimed participant, as its save left it
	opened    []int64      // parcels that may still be filled
	touched   []touch
	move      int // the place of the one that is being decided
}

// A touch is an item that a move changed, and who held it before, if anyone.
type touch struct{ item, holder int64 }

// Transfer applies the saves and then the moves, and returns what the moves did to each saved key.
func (w *Workspace) Transfer(operation uuid.UUID, request *api.TransferRequest) ([]*api.Effect, *api.Refusal) {
	if refusal := w.takeOrder(request); refusal != nil {
		return nil, refusal
	}
	saved := make([]*realm.Key, len(request.Saves))
	for i, save := range request.Saves {
		key, refusal := w.applyNewer(save)
		if refusal != nil {
			return nil, refusal.At("saves", i)
		}
		key.TransferVersion, saved[i] = key.Version, key
	}
	w.transfer = transfer{operation: operation, saved: saved}
	defer w.Begin(operation)
	ledgerLimit := len(w.Ledger) + api.MaxLedgerRows
	for i, move := range request.Moves {
		payload := move.Payload()
		w.transfer.move = i
		if refusal := ruleOf(payload).decide(w, payload); refusal != nil {
			return nil, move.Locate(refusal).At("moves", i)
		}
		if len(w.Ledger) > ledgerLimit {
			return nil, api.Refuse(api.Code_TOO_MANY_MOVES, "moves", "carry more than %d items and amounts, with the contents of containers", api.MaxLedgerRows)
		}
	}
	if refusal := w.sealListings(); refusal != nil {
		return nil, refusal
	}
	effects := make([]*api.Effect, len(saved))
	for i, before := range saved {
		effects[i] = w.effect(before)
	}
	return effects, nil
}

// Begin names the operation under which the ledger files the moves that follow.
func (w *Workspace) Begin(operation uuid.UUID) { w.transfer = transfer{operation: operation} }

// checkParty refuses a key that this transfer may not give to or take from.
func (w *Workspace) checkParty(id int64) *api.Refusal {
	if slices.ContainsFunc(w.transfer.saved, func(key *realm.Key) bool { return key.ID == id }) || w.isOpen(id) {
		return nil
	}
	if key := w.Key(id); key != nil && key.Kind == realm.KindParcel {
		return api.RefuseKey(api.Code_PARCEL_SEALED, id, "parcel %d is sealed: collect it or return it", id)
	}
	return cmp.Or(w.openVault(id), w.FindFree(id, realm.Parties...))
}

func (w *Workspace) record(entry realm.LedgerEntry) {
	entry.At, entry.Operation = w.Now, w.transfer.operation
	w.Ledger = append(w.Ledger, &entry)
}

// touch notes that a move has changed an item, so that the transfer's effects can list it.
func (w *Workspace) touch(old *realm.Item, item int64) {
	if len(w.transfer.saved) == 0 {
		return
	}
	t := touch{item: item}
	if old != nil {
		t.holder = old.HolderID
	}
	w.transfer.touched = append(w.transfer.touched, t)
}

// effect says what the moves did to a claimed key, given its row from before them.
func (w *Workspace) effect(before *realm.Key) *api.Effect {
	effect := &api.Effect{Key: before.ID}
	after := w.Keys.get(before.ID)
	for _, currencies := range [][]string{before.Currencies, after.Currencies} {
		for _, currency := range currencies {
			if amount := balance(after, currency); amount != balance(before, currency) {
				if effect.Currencies == nil {
					effect.Currencies = map[string]int64{}
				}
				effect.Currencies[currency] = amount
			}
		}
	}
	// Only an item's first touch says who held it before the moves.
	slices.SortStableFunc(w.transfer.touched, func(a, b touch) int { return cmp.Compare(a.item, b.item) })
	w.transfer.touched = slices.CompactFunc(w.transfer.touched, func(a, b touch) bool { return a.item == b.item })
	for _, t := range w.transfer.touched {
		if item := w.Items.get(t.item); item != nil && item.HolderID == before.ID {
			effect.Items = append(effect.Items, FillItem(&api.Item{}, item))
		} else if t.holder == before.ID {
			effect.RemovedItems = append(effect.RemovedItems, t.item)
		}
	}
	return effect
}
