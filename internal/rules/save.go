package rules

import (
	"cmp"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

func (w *Workspace) wantSave(save *api.SaveRequest) {
	w.Keys.want(save.Key)
	w.Hosts.want(save.Host)
	w.wantItems(save.Data.GetItems())
	for _, id := range save.Removed.GetItems() {
		w.wantWithContents(save.Key, id)
	}
	for _, m := range api.Maps {
		if m.Len(save.Data)+len(m.Removed(save.Removed)) > 0 {
			w.Entries.want(KeyMap{save.Key, m})
		}
	}
}

// wantPlacesOf names where a save puts items that are new or have moved, which shows once they have been read.
func (w *Workspace) wantPlacesOf(save *api.SaveRequest) {
	for _, item := range save.Data.GetItems() {
		old := w.Items.get(item.Id)
		if old == nil {
			w.Counters.want(realm.NextID)
		} else if old.ParentID != item.Parent && item.Parent != 0 {
			w.wantWithContents(old.HolderID, old.ID)
		}
		if old == nil || old.ParentID != item.Parent || old.Slot != item.Slot {
			w.wantPlace(save.Key, item.Parent, item.Slot)
		}
	}
}

// Save applies a save, unless it or a later one is stored already.
func (w *Workspace) Save(save *api.SaveRequest) *api.Refusal {
	// This holds after the claim's logout too, so that a late resend is not told that its save was lost.
	if key := w.Key(save.Key); !w.InRound && key != nil && key.Epoch == save.Epoch && save.Version <= key.Version &&
		(key.HostID == save.Host || key.HostID == 0) {
		return w.checkCaller(save.Host)
	}
	_, refusal := w.applyNewer(save)
	return refusal
}

// applyNewer applies a save that must be newer than what is stored, and returns the key's row to change.
func (w *Workspace) applyNewer(save *api.SaveRequest) (*realm.Key, *api.Refusal) {
	if refusal := cmp.Or(w.CheckClaim(save.Key, save.Host, save.Epoch), w.checkCaller(save.Host)); refusal != nil {
		return nil, refusal
	}
	key := w.edit(save.Key)
	switch {
	case w.InRound:
	case save.Version <= key.Version:
		return nil, api.RefuseKey(api.Code_OVERTAKEN, key.ID, "was overtaken by version %d", key.Version).In("version")
	case save.Base < key.TransferVersion:
		return nil, api.RefuseKey(api.Code_STALE_BASE, key.ID, "is from before the transfer at version %d", key.TransferVersion).In("base")
	case save.Base > key.Version:
		return nil, api.RefuseKey(api.Code_STALE_BASE, key.ID, "is above the stored version, %d", key.Version).In("base")
	}
	if key.Version = save.Version; save.IsEmpty() {
		return key, nil
	}
	if refusal := w.apply(key, save.Data, save.Removed); refusal != nil {
		return nil, refusal.About(key.ID)
	}
	return w.Keys.get(key.ID), nil
}

// apply writes absolute values to a key, whose row the caller has just got from edit.
func (w *Workspace) apply(key *realm.Key, data *api.Data, removed *api.Removed) *api.Refusal {
	if data.GetState() != nil && key.Kind != realm.KindCharacter && data.State.SizeVT() > 0 {
		return api.Refuse(api.Code_INVALID, "data.state", "is only for characters")
	}
	if refusal := cmp.Or(setBalances(key, data.GetCurrencies()).In("data.currencies"), w.writeParts(key.ID, data, removed)); refusal != nil {
		return refusal
	}
	return w.saveItems(key.ID, data.GetItems(), removed.GetItems())
}

// saveItems judges only where items end up, so they may come in any order and trade places.
func (w *Workspace) saveItems(key int64, items []*api.Item, removed []int64) *api.Refusal {
	type relocation struct {
		index    int
		old, now *realm.Item
	}
	var moved []relocation
	for i, item := range items {
		row := itemRow(key, item)
		var old *realm.Item
		if item.Id == 0 {
			row.ID = w.newItemID()
		} else if old = w.Items.get(item.Id); old == nil {
			if refusal := w.checkIssued("id", item.Id); refusal != nil {
				return refusal.At("data.items", i)
			}
		} else if old.HolderID != key {
			return notYours(key, item.Id).In("id").At("data.items", i)
		}
		w.putItem(old, row)
		if old == nil || slotOf(old) != slotOf(row) {
			moved = append(moved, relocation{i, old, row})
		}
	}
	for i, id := range removed {
		if item := w.Items.get(id); item != nil && item.HolderID != key {
			return notYours(key, id).At("removed.items", i)
		}
		w.destroy(key, id)
	}
	for _, m := range moved {
		if w.Items.get(m.now.ID) == nil { // removed with its container
			continue
		}
		if refusal := w.takePlace(m.old, m.now); refusal != nil {
			return refusal.At("data.items", m.index)
		}
	}
	return w.checkLimits(key).In("data.items")
}

// destroy deletes an item with all that it holds. The item itself may never have been stored.
func (w *Workspace) destroy(key, id int64) {
	if item := w.Items.get(id); item != nil {
		w.removeItem(item)
	}
	for _, child := range w.children(key, id) {
		w.destroy(key, child.ID)
	}
}

// A KeyMap is one map of one key.
type KeyMap struct {
	Key int64
	Map api.AnyMap
}

// An Entry is what the rules know of one entry of a map, in order to limit their number and size.
type Entry struct {
	Name string
	Size int
}

// writeParts logs a change to a key's parts and maps, unless the key would grow past a limit.
func (w *Workspace) writeParts(key int64, data *api.Data, removed *api.Removed) *api.Refusal {
	growth := 0
	for _, m := range api.Maps {
		if m.Len(data)+len(m.Removed(removed)) == 0 {
			continue
		}
		if !api.IsAccount(key) && w.isNew(key) {
			w.Entries.assume(KeyMap{key, m}, nil)
		}
		sizes := map[string]int{}
		for _, entry := range w.Entries.get(KeyMap{key, m}) {
			sizes[entry.Name], growth = entry.Size, growth-entry.Size
		}
		for _, name := range m.Names(data) {
			sizes[name] = m.Size(data, name)
		}
		for _, name := range m.Removed(removed) {
			delete(sizes, name)
		}
		if len(sizes) > m.Limit() {
			return api.RefuseKey(api.Code_TOO_LARGE, key, "would pass the limit of %d entries", m.Limit()).In("data." + m.Field())
		}
		entries := make([]Entry, 0, len(sizes))
		for name, size := range sizes {
			entries, growth = append(entries, Entry{name, size}), growth+size
		}
		w.Entries.set(KeyMap{key, m}, entries)
	}
	if growth != 0 {
		w.edit(key).DataBytes += int64(growth)
	}
	if growth > 0 {
		if refusal := w.checkLimits(key); refusal != nil {
			return refusal.In("data")
		}
	}
	w.PartChanges = append(w.PartChanges, PartChange{key, data, removed})
	return nil
}
