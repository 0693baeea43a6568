package rules

import (
	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

func itemRow(holder int64, item *api.Item) *realm.Item {
	return &realm.Item{
		ID: item.Id, HolderID: holder, ParentID: item.Parent, Slot: item.Slot, Definition: item.Definition,
		Count: item.Count, Durability: item.Durability, Properties: item.Properties, Placement: placementColumn(item.Placement),
	}
}

// FillItem converts a row to its item.
func FillItem(item *api.Item, row *realm.Item) *api.Item {
	item.Id, item.Parent, item.Slot, item.Definition = row.ID, row.ParentID, row.Slot, row.Definition
	item.Count, item.Durability, item.Properties = row.Count, row.Durability, row.Properties
	if p := row.Placement; len(p) == 7 {
		item.Placement = &api.Placement{X: p[0], Y: p[1], Z: p[2], Yaw: p[3], Pitch: p[4], Roll: p[5], Scale: p[6]}
	}
	return item
}

func placementColumn(p *api.Placement) []float32 {
	if p == nil {
		return nil
	}
	return []float32{p.X, p.Y, p.Z, p.Yaw, p.Pitch, p.Roll, p.Scale}
}

func slotOf(item *realm.Item) Slot { return Slot{Container{item.HolderID, item.ParentID}, item.Slot} }

func notYours(key, item int64) *api.Refusal {
	return api.RefuseKey(api.Code_NOT_YOURS, key, "key %d does not hold item %d", key, item)
}

func (w *Workspace) newItemID() int64 {
	id := w.newID()
	w.Items.assume(id, nil)
	return id
}

// putItem writes an item's row, and frees the slot that it leaves. The caller then takes the new one with takePlace.
func (w *Workspace) putItem(old, item *realm.Item) {
	w.Items.set(item.ID, item)
	w.touch(old, item.ID)
	if old != nil && slotOf(old) != slotOf(item) {
		w.vacate(old)
	}
	if old == nil || old.HolderID != item.HolderID {
		if old != nil {
			w.countItem(old, -1)
		}
		w.countItem(item, +1)
		w.arrivals[item.HolderID] = append(w.arrivals[item.HolderID], item.ID)
	} else if growth := len(item.Properties) - len(old.Properties); growth != 0 {
		w.edit(item.HolderID).DataBytes += int64(growth)
	}
	if item.ParentID != 0 && (old == nil || old.ParentID != item.ParentID) {
		w.arrivals[item.ParentID] = append(w.arrivals[item.ParentID], item.ID)
	}
}

func (w *Workspace) removeItem(item *realm.Item) {
	w.Items.set(item.ID, nil)
	w.touch(item, item.ID)
	w.vacate(item)
	w.countItem(item, -1)
}

// countItem adds an item to its holder's totals, or with a sign of -1 takes it out of them.
func (w *Workspace) countItem(item *realm.Item, sign int32) {
	holder := w.edit(item.HolderID)
	holder.ItemCount += sign
	holder.DataBytes += int64(sign) * int64(len(item.Properties))
}

func (w *Workspace) vacate(item *realm.Item) {
	if item.Slot == "" {
		return
	}
	slot := slotOf(item)
	if stored := w.Items.read(item.ID).stored; stored != nil && slotOf(stored) == slot {
		w.Slots.assume(slot, item.ID)
	}
	if w.Slots.get(slot) == item.ID { // takePlace may not have run for it yet
		w.Slots.set(slot, 0)
	}
}

// takePlace checks the container and the slot that putItem has given an item, and takes the slot.
func (w *Workspace) takePlace(old, item *realm.Item) *api.Refusal {
	if item.ParentID != 0 && (old == nil || slotOf(old).Container != slotOf(item).Container) {
		if refusal := w.checkNesting(item); refusal != nil {
			return refusal.In("parent")
		}
	}
	if item.Slot == "" {
		return nil
	}
	slot := slotOf(item)
	if w.isNew(item.HolderID) || item.ParentID != 0 && !w.storedUnder(item.HolderID, item.ParentID) {
		w.Slots.assume(slot, 0)
	}
	if other := w.Slots.get(slot); other != 0 && other != item.ID {
		return api.RefuseKey(api.Code_SLOT_TAKEN, item.HolderID, "%q holds item %d", item.Slot, other).In("slot")
	}
	w.Slots.set(slot, item.ID)
	return nil
}

func (w *Workspace) storedUnder(key, item int64) bool {
	stored := w.Items.read(item).stored
	return stored != nil && stored.HolderID == key
}

func (w *Workspace) checkNesting(item *realm.Item) *api.Refusal {
	depth := 1
	for id := item.ParentID; id != 0 && depth <= api.MaxDepth; depth++ {
		parent := w.Items.get(id)
		switch {
		case id == item.ID:
			return api.RefuseKey(api.Code_CONTAINER_CYCLE, item.HolderID, "item %d cannot be inside itself", item.ID)
		case parent == nil || parent.HolderID != item.HolderID:
			return notYours(item.HolderID, id)
		}
		id = parent.ParentID
	}
	for level := []*realm.Item{item}; len(level) > 0; level, depth = w.nextLevel(item.HolderID, level), depth+1 {
		if depth > api.MaxDepth {
			return api.RefuseKey(api.Code_TOO_DEEP, item.HolderID, "containers nest at most %d deep", api.MaxDepth)
		}
	}
	return nil
}

// checkLimits refuses a key that holds more items, or more bytes, than a key may.
func (w *Workspace) checkLimits(id int64) *api.Refusal {
	switch key := w.Keys.get(id); {
	case key.ItemCount > api.MaxItems:
		return api.RefuseKey(api.Code_TOO_MANY_ITEMS, id, "key %d would pass the limit of %d items", id, api.MaxItems)
	case key.DataBytes > api.MaxKeySize:
		return api.RefuseKey(api.Code_TOO_LARGE, id, "key %d would pass the limit of %d bytes of properties, components and other data in all", id, api.MaxKeySize)
	}
	return nil
}
