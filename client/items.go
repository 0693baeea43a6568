package client

import (
	"iter"

	"github.com/nexus/nexus/api"
)

// Items are all that a claim holds, at any depth. An item keeps its id between keys only by a transfer.
// The errors are refusals, with the codes that the server would give.
type Items struct {
	claim *Claim
	list  []*Item // keeps those that are gone until nexus knows that
	// The indexes are built on first use, which a claim that only saves never pays for.
	byID   map[int64]*Item
	bySpot map[spot]*Item

	reserved map[spot]int     // by transfers that will fill them
	shared   map[*Item]traits // with transfers that take from them or add to them

	// unchanged is a fingerprint under which the goods are known to be as saved, or 0.
	unchanged uint64
	// setAsideSince says that Count has changed its meaning since the last snapshot, whose fingerprint is then no use.
	setAsideSince bool
}

// All yields the items that the game may use. The loop may change them.
func (s *Items) All() iter.Seq[*Item] {
	return func(yield func(*Item) bool) { usable(s.list)(yield) }
}

// Get returns the item with this id, or nil if the game may not use it.
func (s *Items) Get(id int64) *Item { return ifUsable(s.find(id)) }

// At returns the item in a slot, or nil. A nil container means the claim's own slots.
func (s *Items) At(container *Item, slot string) *Item {
	return ifUsable(s.occupant(spot{container, slot}))
}

func ifUsable(it *Item) *Item {
	if it == nil || !it.usable() {
		return nil
	}
	return it
}

// Free reports whether a slot is empty, and no transfer is about to fill it or may give it back.
func (s *Items) Free(container *Item, slot string) bool {
	at := spot{container, slot}
	it := s.occupant(at)
	return s.reserved[at] == 0 && (it == nil || it.total() == 0 && it.pins == 0)
}

// Create makes a stack of one. If the slot is empty text or is not free, the item lies loose.
func (s *Items) Create(definition, slot string) *Item {
	it := &Item{Definition: definition, Count: 1, itemRecord: &itemRecord{holder: s.claim}}
	s.list = append(s.list, it)
	s.assignID(it)
	if slot != "" && s.Free(nil, slot) {
		s.put(it, spot{nil, slot})
	}
	return it
}

// Move puts an item in a slot of a container. Either may be left out.
func (s *Items) Move(it, container *Item, slot string) error {
	to := spot{container, slot}
	if refusal := s.checkMove(it, to); refusal != nil || it.spot == to {
		return refusal.Err()
	}
	if !s.Free(container, slot) {
		return api.RefuseKey(api.Code_SLOT_TAKEN, s.claim.key, "the slot %q is not free", slot)
	}
	s.put(it, to)
	return nil
}

// Swap puts each of two items in the other's place.
func (s *Items) Swap(a, b *Item) error {
	if refusal := s.checkLoose(b); refusal != nil {
		return refusal
	}
	if refusal := s.checkMove(a, b.spot); refusal != nil {
		return refusal
	}
	if refusal := s.checkMove(b, a.spot); refusal != nil {
		return refusal
	}
	spotA, spotB := a.spot, b.spot
	a.place(spotB)
	b.place(spotA)
	return nil
}

// Destroy ends an item and its contents.
func (s *Items) Destroy(it *Item) error {
	if refusal := s.checkLoose(it); refusal != nil {
		return refusal
	}
	s.destroy(it)
	return nil
}

// checkLoose refuses an item that is not the claim's, or that a transfer relies on.
func (s *Items) checkLoose(it *Item) *api.Refusal {
	switch {
	case it != nil && it.holder == s.claim && it.pins > 0:
		return it.busy()
	case it == nil || it.holder != s.claim || !it.usable():
		return api.RefuseKey(api.Code_NOT_YOURS, s.claim.key, "%d does not hold the item", s.claim.key)
	}
	return nil
}

func (s *Items) checkMove(it *Item, to spot) *api.Refusal {
	switch refusal := s.checkLoose(it); {
	case refusal != nil || to.container == nil:
		return refusal
	case to.container.holder != s.claim || !to.container.usable():
		return s.checkLoose(to.container)
	case to.container.inside(it):
		return api.RefuseKey(api.Code_CONTAINER_CYCLE, s.claim.key, "the item %d cannot go inside itself", it.id)
	case to.container.depth()+it.height() > api.MaxDepth:
		return api.RefuseKey(api.Code_TOO_DEEP, s.claim.key, "containers nest at most %d deep", api.MaxDepth)
	}
	return nil
}

func (it *Item) busy() *api.Refusal {
	return api.RefuseKey(api.Code_BUSY, it.holder.key, "a transfer with the item %d is unanswered", it.id)
}

// put fills a free spot, in which a stack that is used up may still lie.
func (s *Items) put(it *Item, to spot) {
	if usedUp := s.occupant(to); usedUp != nil {
		s.destroy(usedUp)
	}
	it.place(to)
}

func (s *Items) find(id int64) *Item {
	if s.byID == nil {
		s.byID = make(map[int64]*Item, len(s.list))
		for _, it := range s.list {
			if it.holder != nil {
				s.index(it)
			}
		}
	}
	return s.byID[id]
}

func (s *Items) index(it *Item) {
	if s.byID != nil && it.id != 0 {
		s.byID[it.id] = it
	}
}

func (s *Items) occupant(at spot) *Item {
	if at.slot == "" {
		return nil
	}
	if s.bySpot == nil {
		s.bySpot = make(map[spot]*Item, len(s.list))
		for _, it := range s.list {
			if it.spot.slot != "" {
				s.bySpot[it.spot] = it
			}
		}
	}
	return s.bySpot[at]
}

func (s *Items) assignID(it *Item) {
	h := s.claim.host
	if it.id = h.nextID(); it.id == 0 {
		h.unnumbered = append(h.unnumbered, it)
	}
	s.index(it)
}

// numberItems gives ids to the items that lack them, and reports whether there were enough.
func (h *Host) numberItems() bool {
	waiting := h.unnumbered
	h.unnumbered = nil
	for _, it := range waiting {
		if it.holder != nil && it.holder.held {
			it.holder.Items.assignID(it)
		}
	}
	return len(h.unnumbered) == 0
}

// destroy ends an item and its contents.
func (s *Items) destroy(it *Item) {
	for len(it.contents) > 0 {
		s.destroy(it.contents[len(it.contents)-1])
	}
	it.place(spot{})
	delete(s.byID, it.id)
	delete(s.shared, it)
	it.holder, it.Count, s.unchanged = nil, 0, 0
	s.claim.host.watch(watched{claim: s.claim, item: it})
}
