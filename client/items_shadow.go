package client

import (
	"slices"

	"github.com/nexus/nexus/api"
)

type removal struct{ id, changed int64 }

// load lays the items out side by side, which is what makes comparing them cheap.
func (s *Items) load(c *Claim, stored []*api.Item) {
	s.claim = c
	s.list = make([]*Item, 0, len(stored))
	slab := make([]Item, len(stored))
	for i, from := range stored {
		s.add(&slab[i], from)
	}
	for i, from := range stored {
		slab[i].place(s.spotOf(from))
	}
}

func (s *Items) add(it *Item, from *api.Item) {
	it.id, it.holder = from.Id, s.claim
	it.Definition, it.Properties, it.Placement = from.Definition, string(from.Properties), from.Placement.CloneVT()
	it.Count, it.Durability = from.Count, from.Durability
	it.sent = it.shadow()
	s.list = append(s.list, it)
	s.index(it)
}

func (s *Items) spotOf(stored *api.Item) spot {
	if stored.Parent == 0 {
		return spot{nil, stored.Slot}
	}
	return spot{s.find(stored.Parent), stored.Slot}
}

func (it *Item) shadow() itemShadow {
	return itemShadow{it.Definition, it.Properties, it.Placement.CloneVT(), it.total(), it.Durability}
}

func (it *Item) differs() bool {
	sent := &it.sent
	return it.moved || it.total() != sent.count || it.Durability != sent.durability ||
		it.Definition != sent.definition || it.Properties != sent.properties ||
		it.Placement != sent.placement && !it.Placement.EqualVT(sent.placement)
}

func (s *Items) diff(stamp *stamp) (items []*api.Item, removed []int64) {
	dirty, gone := make([]*Item, 0, 16), false
	for _, it := range s.list {
		if it.holder != nil && it.total() == 0 {
			s.destroy(it)
		}
		if it.holder == nil {
			gone = true
			continue
		}
		if it.differs() {
			it.sent, it.moved, it.changed = it.shadow(), false, stamp.version
		}
		if stamp.carries(it.changed) {
			dirty = append(dirty, it)
		}
	}
	if gone {
		s.compact()
	}
	messages := make([]api.Item, len(dirty))
	items = make([]*api.Item, 0, len(dirty))
	for i, it := range dirty {
		if it.holder != nil { // Its container may have come later in the list, used up.
			items = append(items, it.write(&messages[i]))
		}
	}
	s.removals = slices.DeleteFunc(s.removals, func(r removal) bool { return !stamp.carries(r.changed) })
	for _, r := range s.removals {
		removed = append(removed, r.id)
	}
	return items, removed
}

func (it *Item) write(to *api.Item) *api.Item {
	to.Id, to.Slot = it.id, it.spot.slot
	to.Definition, to.Properties, to.Placement = it.sent.definition, []byte(it.sent.properties), it.sent.placement
	to.Count, to.Durability = it.sent.count, it.sent.durability
	if it.spot.container != nil {
		to.Parent = it.spot.container.id
	}
	return to
}

// apply adds what a transfer changed to the live items, and so keeps what the game did meanwhile.
// No snapshot is taken during a transfer, so the shadows hold just what it was sent with.
func (s *Items) apply(effect *api.Effect) {
	for _, stored := range effect.Items {
		it := s.find(stored.Id)
		if it == nil {
			s.add(new(Item), stored)
			continue
		}
		it.Count += stored.Count - it.sent.count
		it.sent.count = stored.Count
		if !stored.Placement.EqualVT(it.sent.placement) {
			it.Placement, it.sent.placement = stored.Placement.CloneVT(), stored.Placement.CloneVT()
		}
	}
	for _, stored := range effect.Items {
		s.find(stored.Id).place(s.spotOf(stored))
	}
	for _, id := range effect.RemovedItems {
		if it := s.find(id); it != nil {
			s.depart(it)
		}
	}
}

// depart removes an item that a transfer took. What the game added to it meanwhile stays, loose.
func (s *Items) depart(it *Item) {
	for len(it.contents) > 0 {
		inner := it.contents[len(it.contents)-1]
		inner.place(spot{})
		inner.moved = true
	}
	if it.Count -= it.sent.count; it.total() <= 0 {
		s.forget(it)
		return
	}
	it.place(spot{})
	delete(s.byID, it.id)
	it.sent = itemShadow{}
	s.assignID(it)
}
