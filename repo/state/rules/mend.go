package rules

import (
	"cmp"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// A Mending is an operator's change to what one key holds. It applies in the order of its fields.
type Mending struct {
	Parts   *api.Data // without items or currencies
	Removed *api.Removed
	Burns   []*api.Burn
	Mints   []*api.Mint
	TopUps  []TopUp
}

// A TopUp adds to a stack that the key holds. With a StandIn, it makes that new stack instead.
type TopUp struct {
	Item, Count int64
	StandIn     *api.Item
}

// Mend changes a character that no host holds, and files each mint and burn in the ledger with a reason.
func (w *World) Mend(key int64, m Mending, reason string) *api.Refusal {
	if refusal := w.FindFree(key, realm.KindCharacter); refusal != nil {
		return refusal
	}
	w.Holdings.get(key) // one read, in place of one for each item
	for _, burn := range m.Burns {
		burn.From, burn.Reason = key, reason
		w.Contents.want(Container{key, burn.GetItem()})
	}
	for _, mint := range m.Mints {
		mint.To, mint.Reason = key, reason
		w.wantNewItem(mint.GetItem().GetId())
		w.Slots.want(Slot{Container{key, mint.GetItem().GetParent()}, mint.GetItem().GetSlot()})
	}
	refusal := w.writeParts(key, m.Parts, m.Removed)
	for i := 0; refusal == nil && i < len(m.Burns); i++ {
		refusal = w.burn(m.Burns[i])
	}
	for i := 0; refusal == nil && i < len(m.Mints); i++ {
		refusal = w.mint(m.Mints[i])
	}
	for i := 0; refusal == nil && i < len(m.TopUps); i++ {
		refusal = w.topUp(key, m.TopUps[i], reason)
	}
	return cmp.Or(refusal, w.checkItemLimits(key))
}

func (w *World) topUp(key int64, top TopUp, reason string) *api.Refusal {
	if top.StandIn != nil {
		item := itemRow(key, top.StandIn)
		item.ID, item.Count = w.newItemID(), top.Count
		w.putItem(nil, item)
		// A split from nobody is a mint that says which stack it stands for.
		w.record(realm.LedgerEntry{
			Kind: realm.LedgerSplit, TargetID: key, ItemID: top.Item, IntoID: item.ID, Asset: item.Definition, Amount: item.Count, Reason: reason,
		})
		return w.seat(nil, item)
	}
	stack, refusal := w.take(key, top.Item)
	if refusal != nil {
		return refusal
	}
	w.recount(stack, top.Count)
	minted := *stack
	minted.Count = top.Count
	w.recordItem(0, key, &minted, reason)
	return nil
}
