package rules

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// transfer is what the moves of one operation share.
type transfer struct {
	operation uuid.UUID
	saved     []*realm.Key // each claimed participant, as its save left it
	opened    []int64      // parcels that may still be filled
	touched   []touch
}

// A touch is an item that a move changed, and who held it before, if anyone.
type touch struct{ item, holder int64 }

// Transfer applies the saves and then the moves, and returns what the moves did to each saved key.
func (w *World) Transfer(operation uuid.UUID, request *api.TransferRequest) ([]*api.Effect, *api.Refusal) {
	saved := make([]*realm.Key, len(request.Saves))
	for i, save := range request.Saves {
		key, refusal := w.advance(save)
		if refusal != nil {
			return nil, refusal.At("saves", i)
		}
		key.TransferVersion, saved[i] = key.Version, key
	}
	w.transfer = transfer{operation: operation, saved: saved}
	defer w.Begin(operation)
	ledgerLimit := len(w.Ledger) + api.MaxLedgerRows
	for i, move := range request.Moves {
		if refusal := w.move(move); refusal != nil {
			return nil, refusal.At("moves", i)
		}
		if len(w.Ledger) > ledgerLimit {
			return nil, api.Refuse(api.Code_TOO_MANY_MOVES, "moves", "carry more than %d items and amounts, with the contents of containers", api.MaxLedgerRows)
		}
	}
	effects := make([]*api.Effect, len(saved))
	for i, before := range saved {
		effects[i] = w.effect(before)
	}
	return effects, nil
}

// Begin names the operation under which the ledger files the moves that follow.
func (w *World) Begin(operation uuid.UUID) { w.transfer = transfer{operation: operation} }

func (w *World) move(move *api.Move) *api.Refusal {
	switch m := move.Move.(type) {
	case *api.Move_Item:
		return w.moveItem(m.Item).In("item")
	case *api.Move_Split:
		return w.split(m.Split).In("split")
	case *api.Move_Merge:
		return w.merge(m.Merge).In("merge")
	case *api.Move_Swap:
		return w.swap(m.Swap).In("swap")
	case *api.Move_Pay:
		if refusal := cmp.Or(w.party(m.Pay.From).In("pay.from"), w.party(m.Pay.To).In("pay.to")); refusal != nil {
			return refusal
		}
		return w.pay(m.Pay.From, m.Pay.To, m.Pay.Currency, m.Pay.Amount, "").In("pay.amount")
	case *api.Move_Mint:
		return w.mint(m.Mint).In("mint")
	case *api.Move_Burn:
		return w.burn(m.Burn).In("burn")
	case *api.Move_SendParcel:
		return w.sendParcel(m.SendParcel).In("send_parcel")
	case *api.Move_CollectParcel:
		return w.collectParcel(m.CollectParcel).In("collect_parcel")
	case *api.Move_ReturnParcel:
		return w.returnParcel(m.ReturnParcel).In("return_parcel")
	case *api.Move_SwapParcels:
		return w.swapParcels(m.SwapParcels).In("swap_parcels")
	case *api.Move_PutComponent:
		return w.putComponent(m.PutComponent).In("put_component")
	}
	return api.Refuse(api.Code_INVALID, "", "is empty")
}

// party refuses a key that this transfer may not give to or take from.
func (w *World) party(id int64) *api.Refusal {
	if slices.ContainsFunc(w.transfer.saved, func(key *realm.Key) bool { return key.ID == id }) || slices.Contains(w.transfer.opened, id) {
		return nil
	}
	if key := w.Key(id); key != nil && key.Kind == realm.KindParcel {
		return api.RefuseKey(api.Code_PARCEL_SEALED, id, "parcel %d is sealed: collect it or return it", id)
	}
	return w.FindFree(id, realm.KindCharacter, realm.KindGuild, realm.KindPlot, realm.KindWorld, realm.KindAccount)
}

func (w *World) record(entry realm.LedgerEntry) {
	entry.At, entry.Operation = w.Now, w.transfer.operation
	w.Ledger = append(w.Ledger, &entry)
}

func (w *World) touch(old *realm.Item, item int64) {
	if len(w.transfer.saved) == 0 {
		return
	}
	t := touch{item: item}
	if old != nil {
		t.holder = old.HolderID
	}
	w.transfer.touched = append(w.transfer.touched, t)
}

func (w *World) effect(before *realm.Key) *api.Effect {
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

// close seals a parcel that this transfer opened.
func (t *transfer) close(parcel int64) {
	t.opened = slices.DeleteFunc(t.opened, func(id int64) bool { return id == parcel })
}
