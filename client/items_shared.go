package client

// A stack is shared while a transfer takes part of it or adds to it. Its fields then describe units
// that are not the game's to change: smelting the one ore that is left must not smelt the 99 that a
// refusal brings back. So a shared stack keeps its traits, and what the game changed splits off.

// Traits are what two stacks must have in common to merge.
type traits struct {
	definition, properties string
	durability             int32
}

func (it *Item) traits() traits { return traits{it.Definition, it.Properties, it.Durability} }

func (it *Item) setTraits(t traits) {
	it.Definition, it.Properties, it.Durability = t.definition, t.properties, t.durability
}

// share lasts for as long as the stack is pinned.
func (s *Items) share(it *Item) {
	s.splitOffChanged(it)
	s.shared = orEmptyMap(s.shared)
	s.shared[it] = it.traits()
}

// splitOffChanged moves the game's part of a shared stack to a new one, if the game has changed its traits.
// A container is left as it is, since its contents would go with the emptied stack.
func (s *Items) splitOffChanged(it *Item) {
	was, shared := s.shared[it]
	if !shared || it.traits() == was || it.taken || len(it.contents) > 0 {
		return
	}
	if it.Count != 0 {
		changed := s.Create(it.Definition, "")
		changed.setTraits(it.traits())
		changed.Count, changed.Placement, it.Count = it.Count, it.Placement.CloneVT(), 0
	}
	it.setTraits(was)
}
