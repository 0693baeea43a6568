package console

import (
	"cmp"
	"slices"

	"github.com/nexus/nexus/api"
)

// A branch is an item with what it contains.
type branch struct {
	*api.Item
	Inside []*branch
}

// newInventory nests a key's items, those in slots first. One whose container is missing shows at the top.
func newInventory(items []*api.Item) (top []*branch) {
	items = slices.SortedFunc(slices.Values(items), func(a, b *api.Item) int {
		// Shorter first, so that slot 2 comes before slot 10.
		return cmp.Or(cmp.Compare(min(len(b.Slot), 1), min(len(a.Slot), 1)), cmp.Compare(len(a.Slot), len(b.Slot)),
			cmp.Compare(a.Slot, b.Slot), cmp.Compare(a.Id, b.Id))
	})
	byID := make(map[int64]*branch, len(items))
	for _, item := range items {
		byID[item.Id] = &branch{Item: item}
	}
	for _, item := range items {
		if container := byID[item.Parent]; container != nil {
			container.Inside = append(container.Inside, byID[item.Id])
		} else {
			top = append(top, byID[item.Id])
		}
	}
	return top
}
