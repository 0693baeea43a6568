package client

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/nexus/nexus/api"
)

// An itemSnapshot is what a snapshot carries of one item. A count of 0 removes it.
type itemSnapshot struct {
	item *Item
	itemValues
}

// load lays the items out side by side, which is what makes comparing them cheap.
func (s *Items) load(c *Claim, stored []*api.Item) {
	s.claim, s.list = c, make([]*Item, 0, len(stored))
	items, records := make([]Item, len(stored)), make([]itemRecord, len(stored))
	for i, from := range stored {
		s.add(&items[i], &records[i], from)
	}
	for i, from := range stored {
		s.placeAsStored(&items[i], from)
	}
	s.unchanged = s.fingerprint()
}

func (s *Items) add(it *Item, record *itemRecord, from *api.Item) {
	record.id, record.holder = from.Id, s.claim
	*it = Item{from.Definition, string(from.Properties), from.Placement.CloneVT(), from.Count, from.Durability, record}
	it.saved = it.values()
	s.list = append(s.list, it)
	s.index(it)
}

func (s *Items) placeAsStored(it *Item, stored *api.Item) {
	it.saved.spot = spot{slot: stored.Slot}
	if stored.Parent != 0 {
		it.saved.spot.container = s.find(stored.Parent)
	}
	it.place(it.saved.spot)
}

func (it *Item) values() itemValues {
	return itemValues{it.traits(), it.spot, it.Placement.CloneVT(), it.total()}
}

func (it *Item) goodsChanged() bool {
	if it.holder == nil {
		return it.saved.count != 0
	}
	if it.total() != it.saved.count || it.Definition != it.saved.definition || it.Properties != it.saved.properties {
		return true
	}
	it.saved.definition, it.saved.properties = it.Definition, it.Properties // equal, but see fingerprint
	return false
}

func (s *Items) goodsChanged() bool {
	fingerprint := s.fingerprint()
	if fingerprint == s.unchanged {
		return false
	}
	if slices.ContainsFunc(s.list, (*Item).goodsChanged) {
		return true
	}
	s.unchanged = fingerprint
	return false
}

// fingerprint hashes the goods that the game can assign to, without reading their saved state or their text.
// A string stands in by its address. That cannot come to mean another, since the saved state keeps the string alive.
func (s *Items) fingerprint() (sum uint64) {
	mix := func(text string, number uint64) uint64 {
		address := uint64(uintptr(unsafe.Pointer(unsafe.StringData(text))))
		high, low := bits.Mul64(address^uint64(len(text))<<43^0xa0761d6478bd642f, number^0xe7037ed1a0b428db)
		return high ^ low
	}
	for _, it := range s.list {
		sum = sum*0x9e3779b97f4a7c15 + mix(it.Properties, mix(it.Definition, uint64(it.Count)))
	}
	return sum | 1
}

// snapshot adds the items that differ from their saved state, and reports whether goods do.
func (s *Items) snapshot(to *snapshot) (goods bool) {
	for it := range s.shared {
		s.splitOffChanged(it)
	}
	for _, it := range s.list {
		if it.holder != nil && it.total() == 0 {
			s.destroy(it)
		}
	}
	forgotten := func(it *Item) bool { return it.holder == nil && it.saved.count == 0 }
	if slices.ContainsFunc(s.list, forgotten) {
		s.list = slices.DeleteFunc(slices.Clone(s.list), forgotten) // a copy, since the game may be ranging over the list
	}
	for _, it := range s.list {
		changed := it.goodsChanged()
		switch saved := &it.saved; {
		case it.holder == nil:
			to.items, to.removed.Items = append(to.items, itemSnapshot{item: it}), append(to.removed.Items, it.id)
		case changed || it.Durability != saved.durability || it.spot != saved.spot || it.Placement != saved.placement && !it.Placement.EqualVT(saved.placement):
			to.items = append(to.items, itemSnapshot{it, it.values()})
		}
		goods = goods || changed
	}
	messages := make([]api.Item, len(to.items)-len(to.removed.Items))
	for _, item := range to.items {
		if item.item.holder != nil {
			to.data.Items, messages = append(to.data.Items, item.write(&messages[0])), messages[1:]
		}
	}
	to.fingerprint, s.unchanged = s.fingerprint(), 0
	if len(to.items) == 0 {
		s.unchanged = to.fingerprint
	}
	s.setAsideSince = false
	return goods
}

func (v *itemSnapshot) write(to *api.Item) *api.Item {
	to.Id, to.Slot, to.Count, to.Placement = v.item.id, v.spot.slot, v.count, v.placement
	to.Definition, to.Properties, to.Durability = v.definition, []byte(v.properties), v.durability
	if v.spot.container != nil {
		to.Parent = v.spot.container.id
	}
	return to
}

func (s *Items) settle(done *snapshot) {
	for _, item := range done.items {
		item.item.saved = item.itemValues
	}
	if s.unchanged = 0; !s.setAsideSince {
		s.unchanged = done.fingerprint
	}
}

// apply adds what a transfer changed to the live items and to their saved state.
func (s *Items) apply(effect *api.Effect) {
	for _, stored := range effect.Items {
		it := s.find(stored.Id)
		if it == nil {
			s.add(new(Item), new(itemRecord), stored)
			continue
		}
		it.Count += stored.Count - it.saved.count
		it.saved.count = stored.Count
		if !stored.Placement.EqualVT(it.saved.placement) {
			it.Placement, it.saved.placement = stored.Placement.CloneVT(), stored.Placement.CloneVT()
		}
	}
	for _, stored := range effect.Items {
		s.placeAsStored(s.find(stored.Id), stored)
	}
	for _, id := range effect.RemovedItems {
		if it := s.find(id); it != nil {
			s.depart(it)
		}
	}
	s.unchanged = 0
}

// depart removes an item that a transfer took. What the game added to it meanwhile stays, loose and with a new id.
func (s *Items) depart(it *Item) {
	for len(it.contents) > 0 {
		it.contents[len(it.contents)-1].place(spot{})
	}
	it.Count -= it.saved.count
	if it.saved = (itemValues{}); it.total() <= 0 {
		s.destroy(it)
		return
	}
	it.place(spot{})
	delete(s.byID, it.id)
	s.assignID(it)
}

// A stack is shared while a transfer takes from it or adds to it. Its fields then describe units that are not
// the game's to change: smelting the one ore that is left must not smelt the 99 that a refusal brings back.
// So a shared stack keeps its traits, and what the game changed becomes a stack of its own.

// share lasts for as long as the stack is pinned.
func (s *Items) share(it *Item) {
	s.splitOffChanged(it)
	s.shared = orEmptyMap(s.shared)
	s.shared[it] = it.traits()
}

// splitOffChanged moves the game's part of a shared stack to a new one, if the game has changed its
// traits, or has added to a stack that is leaving whole.
func (s *Items) splitOffChanged(it *Item) {
	was, shared := s.shared[it]
	// A container that nothing is taken from is left as it is, since its contents would go with the emptied stack.
	if !shared || it.traits() == was && !it.taken || it.aside == 0 && len(it.contents) > 0 {
		return
	}
	if it.Count > 0 {
		changed := s.Create(it.Definition, "")
		changed.setTraits(it.traits())
		changed.Count, changed.Placement, it.Count = it.Count, it.Placement.CloneVT(), 0
	}
	if it.setTraits(was); it.taken {
		it.Count = 0
	}
}
