package client

import "slices"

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
	if it.id = s.claim.host.nextID(); it.id == 0 {
		s.unnumbered = append(s.unnumbered, it)
	}
	s.index(it)
}

// prepare readies the items for a snapshot, and reports whether each has an id, which only an outage prevents.
func (s *Items) prepare() bool {
	for it := range s.shared {
		s.splitOffChanged(it)
	}
	waiting := s.unnumbered
	s.unnumbered = nil
	for _, it := range waiting {
		if it.holder != nil {
			s.assignID(it)
		}
	}
	return len(s.unnumbered) == 0
}

// destroy ends an item and its contents, and has the next snapshot say so.
func (s *Items) destroy(it *Item) {
	for len(it.contents) > 0 {
		s.destroy(it.contents[len(it.contents)-1])
	}
	if it.sent.count != 0 {
		s.removals = append(s.removals, removal{it.id, s.claim.version + 1})
	}
	s.forget(it)
}

func (s *Items) forget(it *Item) {
	it.place(spot{})
	delete(s.byID, it.id)
	delete(s.shared, it)
	it.holder, it.Count = nil, 0
}

// compact makes a new list, since the game may be ranging over the old one.
func (s *Items) compact() {
	s.list = slices.DeleteFunc(slices.Clone(s.list), func(it *Item) bool { return it.holder == nil })
}
