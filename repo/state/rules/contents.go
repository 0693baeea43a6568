package rules

import (
	"slices"

	"github.com/nexus/nexus/models/realm"
)

// children returns what a key holds directly inside a container.
func (w *World) children(key, container int64) []*realm.Item {
	var stored []int64
	if item := w.Items.read(container).stored; item != nil {
		stored = w.Contents.get(Container{item.HolderID, container})
	}
	return w.itemsAmong(stored, w.arrivals[container], func(item *realm.Item) bool {
		return item.HolderID == key && item.ParentID == container
	})
}

// nextLevel returns the children of several containers, read in one go.
func (w *World) nextLevel(key int64, containers []*realm.Item) (next []*realm.Item) {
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
func (w *World) holdings(key int64) []*realm.Item {
	return w.itemsAmong(w.Holdings.get(key), w.arrivals[key], func(item *realm.Item) bool { return item.HolderID == key })
}

func (w *World) itemsAmong(stored, arrived []int64, keep func(*realm.Item) bool) (items []*realm.Item) {
	ids := slices.Concat(stored, arrived)
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if item := w.Items.get(id); item != nil && keep(item) {
			items = append(items, item)
		}
	}
	return items
}
