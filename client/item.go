package client

import (
	"iter"
	"slices"

	"github.com/nexus/nexus/api"
)

// An Item is one stack in a claim's [Items]. Change its fields freely.
type Item struct {
	Definition string
	// Properties are the game's own bytes, kept exactly.
	Properties string
	// Placement is where decor stands on its plot.
	Placement *api.Placement
	// Count is how many the game may use. What a transfer has set aside is left out, and an item
	// that is gone has 0. Counting down to 0 destroys the item with its contents.
	Count      int64
	Durability int32

	// The rest lies apart, so that a look at every claim's goods reads as little memory as it can.
	*itemRecord
}

type itemRecord struct {
	id       int64
	holder   *Claim // nil once it is gone
	spot     spot
	contents []*Item
	saved    itemValues // with a count of 0 while nexus does not have it

	taken bool  // set aside whole
	aside int64 // the part of its count that transfers have set aside
	pins  int   // the unanswered transfers that rely on it staying where it is
}

// itemValues are what is saved of an item.
type itemValues struct {
	traits
	spot      spot
	placement *api.Placement
	count     int64
}

// Traits are what two stacks must have in common to merge.
type traits struct {
	definition, properties string
	durability             int32
}

func (it *Item) traits() traits { return traits{it.Definition, it.Properties, it.Durability} }

func (it *Item) setTraits(t traits) {
	it.Definition, it.Properties, it.Durability = t.definition, t.properties, t.durability
}

// A spot is a slot in a container, or in none. Any number of items share the empty slot.
type spot struct {
	container *Item
	slot      string
}

// ID is the item's id for life. It is 0 only while an outage has left the host without ids.
func (it *Item) ID() int64 { return it.id }

// Holder is the claim that holds the item, or nil if it is destroyed or given away.
// An item that a transfer delivers is a new *Item with the same ID.
func (it *Item) Holder() *Claim { return it.holder }

// Slot is empty for an item that lies loose.
func (it *Item) Slot() string { return it.spot.slot }

// Container is the item that holds this one, or nil.
func (it *Item) Container() *Item { return it.spot.container }

// Contents yields the items directly inside this one.
func (it *Item) Contents() iter.Seq[*Item] { return usable(slices.Clone(it.contents)) }

func usable(items []*Item) iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		for _, it := range items {
			if it.usable() && !yield(it) {
				return
			}
		}
	}
}

// usable reports whether the game may see the item.
func (it *Item) usable() bool {
	for outer := it; outer != nil; outer = outer.spot.container {
		if outer.holder == nil || outer.taken || outer.total() == 0 {
			return false
		}
	}
	return it.Count != 0
}

// total is the count to store.
func (it *Item) total() int64 { return it.Count + it.aside }

func (it *Item) inside(container *Item) bool {
	return it != nil && (it == container || it.spot.container.inside(container))
}

func (it *Item) depth() int {
	if it == nil {
		return 0
	}
	return 1 + it.spot.container.depth()
}

func (it *Item) height() (levels int) {
	for _, inner := range it.contents {
		levels = max(levels, inner.height())
	}
	return levels + 1
}

// place moves the item without asking whether it may.
func (it *Item) place(to spot) {
	items, from := &it.holder.Items, it.spot
	if items.bySpot[from] == it {
		delete(items.bySpot, from)
	}
	if from.container != to.container {
		if from.container != nil {
			// Searching from the end makes emptying a container linear.
			siblings := from.container.contents
			i := len(siblings) - 1
			for siblings[i] != it {
				i--
			}
			from.container.contents = slices.Delete(siblings, i, i+1)
		}
		if to.container != nil {
			to.container.contents = append(to.container.contents, it)
		}
	}
	if items.bySpot != nil && to.slot != "" {
		items.bySpot[to] = it
	}
	it.spot = to
}
