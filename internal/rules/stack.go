package rules

import (
	"bytes"
	"cmp"
	"math"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

var stackRules = []rule{
	ruleFor((*Workspace).split, func(w *Workspace, m *api.SplitStack) {
		w.Items.want(m.Item)
		w.wantNewItem(m.NewItem)
		w.wantPlace(m.To.Key, m.To.Parent, m.To.Slot)
	}),
	ruleFor((*Workspace).merge, func(w *Workspace, m *api.MergeStack) {
		w.wantWithContents(m.From, m.Item)
		w.Items.want(m.Into)
	}),
	ruleFor((*Workspace).mint, (*Workspace).wantMint),
	ruleFor((*Workspace).burn, (*Workspace).wantBurn),
}

func (w *Workspace) wantMint(mint *api.Mint) {
	w.wantNewItem(mint.GetItem().GetId())
	w.wantPlace(mint.To, mint.GetItem().GetParent(), mint.GetItem().GetSlot())
}

func (w *Workspace) wantBurn(burn *api.Burn) {
	if id := burn.GetItem(); id != 0 {
		w.wantWithContents(burn.From, id)
	}
}

func (w *Workspace) split(split *api.SplitStack) *api.Refusal {
	stack, refusal := w.heldItem(split.From, split.Item)
	if refusal := cmp.Or(refusal.In("item"), w.checkReceiver(split.To.Key).In("to.key")); refusal != nil {
		return refusal
	}
	if split.Count >= stack.Count {
		return api.RefuseKey(api.Code_NOT_ENOUGH, split.From, "must leave some of item %d, a stack of %d", stack.ID, stack.Count).In("count")
	}
	part := placed(*stack, split.To)
	if part.ID, refusal = w.unusedItemID("new_item", split.NewItem); refusal != nil {
		return refusal
	}
	part.Count = split.Count
	w.recount(stack, -split.Count)
	w.putItem(nil, part)
	w.record(realm.LedgerEntry{
		Kind: realm.LedgerSplit, SourceID: split.From, TargetID: part.HolderID,
		ItemID: stack.ID, IntoID: part.ID, Asset: stack.Definition, Amount: split.Count,
	})
	return w.arrive(nil, part).In("to")
}

func (w *Workspace) merge(merge *api.MergeStack) *api.Refusal {
	stack, refusal := w.heldItem(merge.From, merge.Item)
	into, refusalInto := w.heldItem(merge.To, merge.Into)
	if refusal := cmp.Or(refusal.In("item"), refusalInto.In("into")); refusal != nil {
		return refusal
	}
	count := cmp.Or(merge.Count, stack.Count)
	switch {
	case stack.Definition != into.Definition || stack.Durability != into.Durability || !bytes.Equal(stack.Properties, into.Properties):
		return api.RefuseKey(api.Code_NOT_STACKABLE, merge.To, "items %d and %d differ", stack.ID, into.ID).In("into")
	case into.Count > math.MaxInt64-count:
		return api.RefuseKey(api.Code_OVERFLOW, merge.To, "item %d cannot hold that many", into.ID).In("count")
	}
	if refusal := w.consume(stack, count); refusal != nil {
		return refusal
	}
	w.recount(into, count)
	w.record(realm.LedgerEntry{
		Kind: realm.LedgerMerge, SourceID: merge.From, TargetID: merge.To,
		ItemID: stack.ID, IntoID: into.ID, Asset: stack.Definition, Amount: count,
	})
	return nil
}

func (w *Workspace) mint(mint *api.Mint) *api.Refusal {
	if refusal := w.checkParty(mint.To); refusal != nil {
		return refusal.In("to")
	}
	switch what := mint.What.(type) {
	case *api.Mint_Money:
		return w.pay(0, mint.To, what.Money.Currency, what.Money.Amount, mint.Reason).In("money")
	case *api.Mint_Entitlement:
		return w.entitle(mint.To, what.Entitlement, true, mint.Reason).In("entitlement")
	}
	item := itemRow(mint.To, mint.GetItem())
	id, refusal := w.unusedItemID("item.id", item.ID)
	if refusal := cmp.Or(w.checkReceiver(mint.To).In("to"), refusal); refusal != nil {
		return refusal
	}
	item.ID = id
	w.putItem(nil, item)
	w.recordItem(0, mint.To, item, mint.Reason)
	return w.arrive(nil, item).In("item")
}

func (w *Workspace) burn(burn *api.Burn) *api.Refusal {
	if refusal := w.checkParty(burn.From); refusal != nil {
		return refusal.In("from")
	}
	switch what := burn.What.(type) {
	case *api.Burn_Money:
		return w.pay(burn.From, 0, what.Money.Currency, what.Money.Amount, burn.Reason).In("money")
	case *api.Burn_Entitlement:
		return w.entitle(burn.From, what.Entitlement, false, burn.Reason).In("entitlement")
	}
	stack, refusal := w.heldItem(burn.From, burn.GetItem())
	if refusal != nil {
		return refusal.In("item")
	}
	burnt := *stack
	burnt.Count = cmp.Or(burn.Count, stack.Count)
	w.recordItem(burn.From, 0, &burnt, burn.Reason)
	return w.consume(stack, burnt.Count)
}

// consume destroys some or all of a stack.
func (w *Workspace) consume(stack *realm.Item, count int64) *api.Refusal {
	switch {
	case count > stack.Count:
		return api.RefuseKey(api.Code_NOT_ENOUGH, stack.HolderID, "item %d is a stack of %d", stack.ID, stack.Count).In("count")
	case count < stack.Count:
		w.recount(stack, -count)
	case len(w.children(stack.HolderID, stack.ID)) > 0:
		return api.RefuseKey(api.Code_NOT_EMPTY, stack.HolderID, "item %d still holds others", stack.ID).In("item")
	default:
		w.removeItem(stack)
	}
	return nil
}

func (w *Workspace) recount(old *realm.Item, by int64) {
	item := *old
	item.Count += by
	w.putItem(old, &item)
}

// unusedItemID checks the id that a move gives to a new item, or assigns one.
func (w *Workspace) unusedItemID(field string, id int64) (int64, *api.Refusal) {
	if id == 0 {
		return w.newItemID(), nil
	}
	if w.Items.get(id) != nil {
		return 0, api.Refuse(api.Code_ID_TAKEN, field, "item %d already exists", id)
	}
	return id, w.checkIssued(field, id)
}
