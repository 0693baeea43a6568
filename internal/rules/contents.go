package rules

import (
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// children returns what a key holds directly inside a container.
func (w *Workspace) children(key, container int64) []*realm.Item {
	var stored []int64
	if item := w.Items.read(container).stored; item != nil {
		stored = w.Contents.get(Container{item.HolderID, container})
	}
	return w.itemsAmong(stored, w.arrivals[container], func(item *realm.Item) bool {
		return item.HolderID == key && item.ParentID == container
	})
}

// nextLevel returns the children of several containers, read in one go.
func (w *Workspace) nextLevel(key int64, containers []*realm.Item) (next []*realm.Item) {
	for _, container := range containers {
		if stored := w.Items.read(container.ID).stored; stored != nil {
			w.Contents.want(Container{stored.HolderID, stored.ID})
		}
	}
	for _, container := range containers {
		next = append(next, w.children(key, container.ID)...)
	}
	return next
}

// holdings returns all that a key holds, at every depth.
func (w *Workspace) holdings(key int64) []*realm.Item {
	return w.itemsAmong(w.Holdings.get(key), w.arrivals[key], func(item *realm.Item) bool { return item.HolderID == key })
}

func (w *Workspace) itemsAmong(stored, arrived []int64, keep func(*realm.Item) bool) (items []*realm.Item) {
	ids := slices.Concat(stored, arrived)
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if item := w.Items.get(id); item != nil && keep(item) {
			items = append(items, item)
		}
	}
	return items
}

func (w *Workspace) wantItems(items []*api.Item) {
	for _, item := range items {
		if item.Id != 0 {
			w.Items.want(item.Id)
		}
	}
}

func (w *Workspace) wantWithContents(holder, id int64) {
	w.Items.want(id)
	w.Contents.want(Container{holder, id})
}

func (w *Workspace) wantPlace(key, parent int64, slot string) {
	if parent != 0 {
		w.Items.want(parent)
	}
	if slot != "" {
		w.Slots.want(Slot{Container{key, parent}, slot})
	}
}

func (w *Workspace) wantNewItem(id int64) {
	if id != 0 {
		w.Items.want(id)
		w.Counters.want(realm.NextID)
	}
}
