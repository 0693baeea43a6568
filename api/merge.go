package api

import (
	"cmp"
	"maps"
	"slices"
)

// Merge returns one save with the effect of two, in whichever order they came, or nil if there is
// none: they are of different claims, or the higher one builds on something after the lower one.
// It shares values with its arguments and changes neither.
func Merge(a, b *SaveRequest) *SaveRequest {
	if a.Version > b.Version {
		a, b = b, a
	}
	if a.Key != b.Key || a.Host != b.Host || a.Epoch != b.Epoch || b.Base > a.Version {
		return nil
	}
	data, removed := Overlay(a.Data, a.Removed, b.Data, b.Removed)
	return &SaveRequest{Key: b.Key, Host: b.Host, Epoch: b.Epoch, Version: b.Version, Base: min(a.Base, b.Base), Data: data, Removed: removed}
}

// A change is what a save puts and what it removes.
type change struct {
	data    *Data
	removed *Removed
}

// Overlay returns the change that makes an earlier change and then a later one.
// Within one change, removal wins.
func Overlay(early *Data, earlyGone *Removed, late *Data, lateGone *Removed) (*Data, *Removed) {
	data, gone := &Data{}, &Removed{}
	data.Currencies, _ = overlay(early.GetCurrencies(), nil, late.GetCurrencies(), nil)

	items, goneItems := overlay(byID(early.GetItems()), earlyGone.GetItems(), byID(late.GetItems()), lateGone.GetItems())
	data.Items = slices.SortedFunc(maps.Values(items), func(a, b *Item) int { return cmp.Compare(a.Id, b.Id) })
	gone.Items = goneItems

	for _, part := range parts {
		part.overlay(data, early)
		part.overlay(data, late)
	}
	for _, m := range Maps {
		m.overlay(change{data, gone}, change{early, earlyGone}, change{late, lateGone})
	}
	return data, gone
}

func overlay[K cmp.Ordered, V any](early map[K]V, earlyGone []K, late map[K]V, lateGone []K) (map[K]V, []K) {
	var values map[K]V
	if len(early)+len(late) > 0 {
		values = make(map[K]V, max(len(early), len(late)))
		maps.Copy(values, early)
		maps.Copy(values, late)
	}
	gone := slices.Clone(lateGone)
	for _, name := range earlyGone {
		if _, back := late[name]; !back {
			gone = append(gone, name)
		}
	}
	for _, name := range gone {
		delete(values, name)
	}
	slices.Sort(gone)
	return values, slices.Compact(gone)
}

func byID(items []*Item) map[int64]*Item {
	index := make(map[int64]*Item, len(items))
	for _, item := range items {
		index[item.Id] = item
	}
	return index
}
