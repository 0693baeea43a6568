package rules

import (
	"cmp"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

var itemRules = []rule{
	ruleFor((*Workspace).moveItem, func(w *Workspace, m *api.MoveItem) {
		w.wantWithContents(m.From, m.Item)
		w.wantPlace(m.To.Key, m.To.Parent, m.To.Slot)
	}),
	ruleFor((*Workspace).swap, func(w *Workspace, m *api.SwapItems) {
		w.wantWithContents(m.From, m.Item)
		w.wantWithContents(m.OtherFrom, m.OtherItem)
	}),
}

// heldItem returns an item that this transfer may take from a key.
func (w *Workspace) heldItem(from, id int64) (*realm.Item, *api.Refusal) {
	if refusal := w.checkParty(from); refusal != nil {
		return nil, refusal
	}
	item := w.Items.get(id)
	if item == nil || item.HolderID != from {
		return nil, notYours(from, id)
	}
	return item, nil
}

// checkReceiver refuses a key that this transfer may not give an item to.
func (w *Workspace) checkReceiver(key int64) *api.Refusal {
	if api.IsAccount(key) {
		return api.RefuseKey(api.Code_INVALID, key, "an account holds no items")
	}
	return w.checkParty(key)
}

func placed(item realm.Item, to *api.Place) *realm.Item {
	item.HolderID, item.ParentID, item.Slot, item.Placement = to.Key, to.Parent, to.Slot, placementColumn(to.Placement)
	return &item
}

func (w *Workspace) moveItem(move *api.MoveItem) *api.Refusal {
	old, refusal := w.heldItem(move.From, move.Item)
	if refusal := cmp.Or(refusal.In("item"), w.checkReceiver(move.To.Key).In("to.key")); refusal != nil {
		return refusal
	}
	if move.Count != 0 && move.Count != old.Count {
		return api.RefuseKey(api.Code_NOT_ENOUGH, move.From, "item %d is a stack of %d", old.ID, old.Count).In("count")
	}
	item := placed(*old, move.To)
	w.carry(old, item, w.descendants(old))
	return w.arrive(old, item).In("to")
}

func (w *Workspace) swap(swap *api.SwapItems) *api.Refusal {
	a, refusalA := w.heldItem(swap.From, swap.Item)
	b, refusalB := w.heldItem(swap.OtherFrom, swap.OtherItem)
	if refusal := cmp.Or(refusalA.In("item"), refusalB.In("other_item")); refusal != nil {
		return refusal
	}
	inPlaceOf := func(item realm.Item, other *realm.Item) *realm.Item {
		item.HolderID, item.ParentID, item.Slot, item.Placement = other.HolderID, other.ParentID, other.Slot, other.Placement
		return &item
	}
	newA, newB := inPlaceOf(*a, b), inPlaceOf(*b, a)
	insideA, insideB := w.descendants(a), w.descendants(b)
	w.carry(a, newA, insideA)
	w.carry(b, newB, insideB)
	return cmp.Or(w.arrive(a, newA).In("item"), w.arrive(b, newB).In("other_item"))
}

// descendants returns all that lies inside an item, outermost first.
func (w *Workspace) descendants(item *realm.Item) (all []*realm.Item) {
	level := []*realm.Item{item}
	for range api.MaxDepth {
		level = w.nextLevel(item.HolderID, level)
		all = append(all, level...)
	}
	return all
}

// carry moves an item, and hands what lies inside it to the same holder.
func (w *Workspace) carry(old, item *realm.Item, inside []*realm.Item) {
	w.putItem(old, item)
	w.recordItem(old.HolderID, item.HolderID, item, "")
	if old.HolderID == item.HolderID {
		return
	}
	for _, content := range inside {
		w.handOver(content, item.HolderID)
	}
}

// handOver gives a nested item to the key that its container goes to. It keeps its slot, which went along.
func (w *Workspace) handOver(old *realm.Item, to int64) {
	item := *old
	item.HolderID = to
	w.putItem(old, &item)
	if item.Slot != "" {
		w.Slots.assume(slotOf(&item), 0)
		w.Slots.set(slotOf(&item), item.ID)
	}
	w.recordItem(old.HolderID, to, &item, "")
}

// arrive is takePlace for an item that a move has brought, which also counts against its new holder's limits.
func (w *Workspace) arrive(old, item *realm.Item) *api.Refusal {
	return cmp.Or(w.takePlace(old, item), w.checkLimits(item.HolderID))
}

func (w *Workspace) recordItem(from, to int64, item *realm.Item, reason string) {
	w.record(realm.LedgerEntry{
		Kind: realm.LedgerItem, SourceID: from, TargetID: to, ItemID: item.ID, Asset: item.Definition, Amount: item.Count, Reason: reason,
	})
}

// moveEverything moves all that a key holds to another. Items that were in no container take the given slots, or lie loose.
// The caller has checked that both keys may be changed.
func (w *Workspace) moveEverything(from, to int64, slots map[int64]string) *api.Refusal {
	for _, old := range w.holdings(from) {
		if old.ParentID != 0 {
			w.handOver(old, to)
			continue
		}
		item := placed(*old, &api.Place{Key: to, Slot: slots[old.ID]})
		w.carry(old, item, nil)
		if refusal := w.takePlace(old, item); refusal != nil {
			return refusal
		}
	}
	wallet := w.Keys.get(from)
	for i, currency := range wallet.Currencies {
		if refusal := w.pay(from, to, currency, wallet.Amounts[i], ""); refusal != nil {
			return refusal
		}
	}
	return w.checkLimits(to)
}

// endIntoParcel ends a key, and sends all that it holds to a character.
func (w *Workspace) endIntoParcel(id, recipient int64, label string) *api.Refusal {
	if !isEmpty(w.Key(id)) {
		if refusal := w.moveEverything(id, w.newSettledParcel(0, recipient, label), nil); refusal != nil {
			return refusal
		}
	}
	w.removeKey(id)
	return nil
}
