package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// A Correction is an operator's change to what one character holds. Its fields are applied in order.
type Correction struct {
	Parts   *api.Data // without items or currencies
	Removed *api.Removed
	Burns   []*api.Burn
	Mints   []*api.Mint
	TopUps  []TopUp
	// ByRestore marks its ledger entries, so that a later restore does not take them for the game's.
	ByRestore bool
}

// A TopUp gives back part of a stack. If the character no longer holds that stack, the units come as NewStack.
type TopUp struct {
	Item, Count int64
	NewStack    *api.Item
}

// Correct changes a character that no host holds, and files each mint and burn in the ledger with a reason.
func (w *Workspace) Correct(key int64, m Correction, reason string) *api.Refusal {
	if refusal := w.FindFree(key, realm.KindCharacter); refusal != nil {
		return refusal
	}
	w.Holdings.get(key) // one read, in place of one for each item
	for _, burn := range m.Burns {
		burn.From, burn.Reason = key, reason
		w.wantBurn(burn)
	}
	for _, mint := range m.Mints {
		mint.To, mint.Reason = key, reason
		w.wantMint(mint)
	}
	first := len(w.Ledger)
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
	for _, entry := range w.Ledger[first:] {
		entry.ByRestore = m.ByRestore
	}
	return cmp.Or(refusal, w.checkLimits(key))
}

func (w *Workspace) topUp(key int64, top TopUp, reason string) *api.Refusal {
	if top.NewStack != nil {
		item := itemRow(key, top.NewStack)
		item.ID, item.Count = w.newItemID(), top.Count
		w.putItem(nil, item)
		// This is a mint, but only a split has room for both ids, and a later restore must know which stack it replaces.
		w.record(realm.LedgerEntry{
			Kind: realm.LedgerSplit, TargetID: key, ItemID: top.Item, IntoID: item.ID, Asset: item.Definition, Amount: item.Count, Reason: reason,
		})
		return w.takePlace(nil, item)
	}
	stack, refusal := w.heldItem(key, top.Item)
	if refusal != nil {
		return refusal
	}
	w.recount(stack, top.Count)
	minted := *stack
	minted.Count = top.Count
	w.recordItem(0, key, &minted, reason)
	return nil
}

// Import creates a character from an exported one, and returns its key.
// Its items get fresh ids, and they and its currencies are minted with a reason.
func (w *Workspace) Import(create *api.CreateCharacterRequest, reason string) (int64, *api.Refusal) {
	name, refusal := w.options.Names.Clean(create.Name)
	if refusal := cmp.Or(refusal, create.Data.Validate().In("file.data")); refusal != nil {
		return 0, refusal
	}
	mints, refusal := w.mintsOf(create.Data)
	if refusal != nil {
		return 0, refusal.In("file.data")
	}
	parts := &api.Data{State: create.Data.GetState(), Components: create.Data.GetComponents(), IndexEntries: create.Data.GetIndexEntries()}
	id, refusal := w.CreateCharacter(&api.CreateCharacterRequest{Account: create.Account, Name: name, Data: parts})
	if refusal != nil {
		return 0, refusal
	}
	return id, w.Correct(id, Correction{Mints: mints}, reason).In("file.data")
}

// mintsOf lists a container before what it holds.
func (w *Workspace) mintsOf(data *api.Data) (mints []*api.Mint, _ *api.Refusal) {
	inside := map[int64][]*api.Item{}
	for _, item := range data.GetItems() {
		inside[item.Parent] = append(inside[item.Parent], item)
	}
	fresh := map[int64]int64{}
	for queue := inside[0]; len(queue) > 0; queue = queue[1:] {
		old, item := queue[0], queue[0].CloneVT()
		item.Id, item.Parent = w.newID(), fresh[old.Parent]
		mints = append(mints, &api.Mint{What: &api.Mint_Item{Item: item}})
		if old.Id != 0 {
			fresh[old.Id], queue = item.Id, append(queue, inside[old.Id]...)
		}
	}
	for i, item := range data.GetItems() {
		if _, placed := fresh[item.Parent]; item.Parent != 0 && !placed {
			return nil, api.Refuse(api.Code_INVALID, "parent", "item %d is not in the file, or is inside itself", item.Parent).At("items", i)
		}
	}
	for _, currency := range slices.Sorted(maps.Keys(data.GetCurrencies())) {
		if amount := data.Currencies[currency]; amount > 0 {
			mints = append(mints, &api.Mint{What: &api.Mint_Money{Money: &api.Money{Currency: currency, Amount: amount}}})
		}
	}
	return mints, nil
}
