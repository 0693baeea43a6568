package rules

import "slices"

// A View is one kind of fact: as the Source gave it, and as the rules have changed it since.
// A fact that does not exist is V's zero value.
type View[K comparable, V any] struct {
	workspace *Workspace
	cells     map[K]*cell[V]
	spare     []cell[V]
	wanted    []K
	changed   []K
}

type cell[V any] struct {
	now, stored      V
	beforeTry        V
	try              int32 // the last call of Try that changed it
	pending, changed bool
}

func (c *cell[V]) undo() { c.now = c.beforeTry }

// Wanted returns the facts that the Source is to read.
func (v *View[K, V]) Wanted() []K { return v.wanted }

// Put is how the Source supplies a fact. One that is already known is left as it is.
func (v *View[K, V]) Put(key K, value V) {
	if c, created := v.cell(key); created || c.pending {
		c.now, c.stored = value, value
	}
}

// Append is Put for one element of a wanted list.
func Append[K comparable, E any](v *View[K, []E], key K, element E) {
	v.Put(key, append(v.cells[key].stored, element))
}

// Changes is what the rules have done to a view of rows.
type Changes[R any] struct {
	Added         []*R
	Before, After []*R // the same row is at the same index in both
	Deleted       []*R
}

// ChangesOf compares a view with what is stored.
func ChangesOf[K comparable, R any](v *View[K, *R]) (changes Changes[R]) {
	for _, key := range v.changed {
		switch c := v.cells[key]; {
		case c.now == c.stored:
		case c.stored == nil:
			changes.Added = append(changes.Added, c.now)
		case c.now == nil:
			changes.Deleted = append(changes.Deleted, c.stored)
		default:
			changes.Before, changes.After = append(changes.Before, c.stored), append(changes.After, c.now)
		}
	}
	return changes
}

func (v *View[K, V]) bind(w *Workspace) { v.workspace = w }

func (v *View[K, V]) cell(key K) (c *cell[V], created bool) {
	if c := v.cells[key]; c != nil {
		return c, false
	}
	if v.cells == nil {
		v.cells = make(map[K]*cell[V], v.workspace.size)
	}
	if len(v.spare) == 0 {
		v.spare = make([]cell[V], max(v.workspace.size, 8))
	}
	c, v.spare = &v.spare[0], v.spare[1:]
	v.cells[key] = c
	return c, true
}

// want has the fact read along with whatever is read next.
func (v *View[K, V]) want(key K) *cell[V] {
	c, created := v.cell(key)
	if created {
		c.pending, v.workspace.wanting = true, true
		v.wanted = append(v.wanted, key)
	}
	return c
}

func (v *View[K, V]) settle() {
	for _, key := range v.wanted {
		v.cells[key].pending = false
	}
	v.wanted = nil
}

func (v *View[K, V]) read(key K) *cell[V] {
	c := v.want(key)
	if c.pending {
		v.workspace.fetch()
	}
	return c
}

func (v *View[K, V]) get(key K) V { return v.read(key).now }

// removed reports whether the rules have changed a row to nil. It reads and locks nothing.
func removed[K comparable, R any](v *View[K, *R], key K) bool {
	c := v.cells[key]
	return c != nil && c.changed && c.now == nil
}

// withChanged returns some stored ids, and those of the added or changed rows that match, in order.
func withChanged[R any](stored []int64, v *View[int64, *R], match func(*R) bool) []int64 {
	ids := slices.Clone(stored)
	for _, id := range v.changed {
		if c := v.cells[id]; c.now != nil && c.now != c.stored && match(c.now) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// add puts a row whose id is fresh, so that nothing need be read for it.
func (v *View[K, V]) add(key K, value V) {
	var absent V
	v.assume(key, absent)
	v.set(key, value)
}

// assume saves the read of a fact whose stored value follows from others.
func (v *View[K, V]) assume(key K, stored V) {
	if c, created := v.cell(key); created {
		c.now, c.stored = stored, stored
	}
}

// set changes a fact. Values are never changed in place, so undoing is putting the old one back.
func (v *View[K, V]) set(key K, value V) {
	c := v.read(key)
	if !c.changed {
		c.changed, v.changed = true, append(v.changed, key)
	}
	if w := v.workspace; c.try != w.try {
		c.try, c.beforeTry, w.tried = w.try, c.now, append(w.tried, c)
	}
	c.now = value
}
