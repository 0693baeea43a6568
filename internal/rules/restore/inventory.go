package restore

import (
	"cmp"
	"slices"

	"github.com/nexus/nexus/api"
)

// An inventory is where a character's items lie, as a plan changes that.
type inventory struct {
	items    map[int64]*api.Item
	taken    map[place]bool
	contents map[int64]int // how many items each container holds
}

type place struct {
	parent int64
	slot   string
}

func newInventory(items []*api.Item) *inventory {
	s := &inventory{map[int64]*api.Item{}, map[place]bool{}, map[int64]int{}}
	for _, item := range items {
		s.add(item)
	}
	return s
}

func (s *inventory) add(item *api.Item) {
	if item.Id != 0 {
		s.items[item.Id] = item
	}
	s.taken[place{item.Parent, item.Slot}] = item.Slot != ""
	s.contents[item.Parent]++
}

// remove takes an item away, unless it holds others.
func (s *inventory) remove(item *api.Item) bool {
	if s.contents[item.Id] > 0 {
		return false
	}
	delete(s.items, item.Id)
	delete(s.taken, place{item.Parent, item.Slot})
	s.contents[item.Parent]--
	return true
}

// put adds an item where it says, and reports whether it could. If not, it makes it lie loose.
func (s *inventory) put(item *api.Item) bool {
	fits := (item.Parent == 0 || s.items[item.Parent] != nil) && !s.taken[place{item.Parent, item.Slot}] && depth(item, s.items) <= api.MaxDepth
	if !fits {
		item.Parent, item.Slot = 0, ""
	}
	s.add(item)
	return fits
}

func byID(items []*api.Item) map[int64]*api.Item { return newInventory(items).items }

func depth(item *api.Item, items map[int64]*api.Item) (levels int) {
	for ; item != nil && levels <= api.MaxDepth; item = items[item.Parent] {
		levels++
	}
	return levels
}

// outermostFirst orders items so that each container comes before its contents.
func outermostFirst(items []*api.Item) []*api.Item {
	index := byID(items)
	return slices.SortedFunc(slices.Values(items), func(a, b *api.Item) int {
		return cmp.Or(cmp.Compare(depth(a, index), depth(b, index)), cmp.Compare(a.Id, b.Id))
	})
}
