package client

import (
	"slices"

	"github.com/nexus/nexus/api"
)

// take sets aside part of a stack, or with a count of 0 all of it and its contents.
func (r *reservation) take(key, id, count int64) *api.Refusal {
	arrived := slices.Contains(r.moved, id)
	if count == 0 {
		r.moved = append(r.moved, id)
	}
	c := r.host.Claimed(key)
	if c == nil || count < 0 {
		return nil
	}
	it := c.Items.find(id)
	if it == nil && arrived || r.items[it].whole {
		return nil
	}
	if refusal := r.pin(c, it, id); refusal != nil {
		return refusal
	}
	if count == 0 {
		return r.takeWhole(it)
	}
	if c.Items.share(it); count > it.Count {
		return api.RefuseKey(api.Code_NOT_ENOUGH, key, "the stack %d has %d to spend, and needs %d", id, it.Count, count)
	}
	r.setAside(it, count, false)
	return nil
}

func (r *reservation) takeWhole(it *Item) *api.Refusal {
	if r.items[it].whole {
		return nil
	}
	if r.setAside(it, 0, false); it.pins > 1 {
		return it.busy()
	}
	it.holder.Items.share(it)
	r.setAside(it, it.Count, true)
	for _, inner := range it.contents {
		if refusal := r.takeWhole(inner); refusal != nil {
			return refusal
		}
	}
	return nil
}

// addTo pins a stack that is to grow.
func (r *reservation) addTo(key, id int64) *api.Refusal {
	refusal := r.fill(key, id, "")
	if c := r.host.Claimed(key); c != nil && refusal == nil {
		if it := c.Items.find(id); it != nil {
			c.Items.share(it)
		}
	}
	return refusal
}

// fill reserves a slot, and pins the item that is to receive something.
func (r *reservation) fill(key, into int64, slot string) *api.Refusal {
	c := r.host.Claimed(key)
	if c == nil {
		return nil
	}
	var container *Item
	if into != 0 {
		if container = c.Items.find(into); container == nil && slices.Contains(r.moved, into) {
			return nil
		}
		if refusal := r.pin(c, container, into); refusal != nil {
			return refusal
		}
	}
	r.reserve(c, spot{container, slot})
	return nil
}

func (r *reservation) reserve(c *Claim, at spot) {
	if c != nil && at.slot != "" {
		c.Items.reserved = orEmptyMap(c.Items.reserved)
		c.Items.reserved[at]++
		r.spots = append(r.spots, reservedSpot{&c.Items, at})
	}
}

// pin keeps an item, and the containers around it, where they are.
func (r *reservation) pin(c *Claim, it *Item, id int64) *api.Refusal {
	if it == nil || it.total() == 0 {
		return api.RefuseKey(api.Code_NOT_YOURS, c.key, "%d does not hold the item %d", c.key, id)
	}
	if it.taken && !r.items[it].whole {
		return it.busy()
	}
	for ; it != nil; it = it.spot.container {
		r.setAside(it, 0, false)
	}
	return nil
}

// setAside also pins the item, once for the whole transfer.
func (r *reservation) setAside(it *Item, count int64, whole bool) {
	h, pinned := r.items[it]
	if !pinned {
		it.pins++
	}
	r.items = orEmptyMap(r.items)
	r.items[it] = hold{h.aside + count, h.whole || whole}
	it.Count -= count
	it.aside += count
	it.taken = it.taken || whole
	it.holder.Items.unchanged, it.holder.Items.setAsideSince = 0, true
}

// letGo undoes setAside.
func (it *Item) letGo(h hold) {
	it.pins--
	if it.holder != nil {
		items := &it.holder.Items
		if !h.whole || it.traits() != items.shared[it] { // What was added to a whole stack is told apart when that departs.
			items.splitOffChanged(it)
		}
		it.Count += h.aside
		items.unchanged, items.setAsideSince = 0, true
		if it.pins == 0 {
			delete(items.shared, it)
		}
	}
	it.aside -= h.aside
	it.taken = it.taken && !h.whole
}
