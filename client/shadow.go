package client

type message[T any] interface {
	*T
	SizeVT() int
	EqualVT(*T) bool
	CloneVT() *T
}

// A part is the shadow of one message, for which nil and empty are the same.
type part[T any, M message[T]] struct {
	sent    *T // replaced and never changed, since requests share it
	changed int64
}

// diff returns the value for the snapshot to carry, or nil.
func (p *part[T, M]) diff(s *stamp, live M) *T {
	if p.sent == nil && live.SizeVT() > 0 || p.sent != nil && !live.EqualVT(p.sent) {
		p.sent, p.changed = live.CloneVT(), s.version
	}
	if !s.carries(p.changed) {
		return nil
	}
	return orEmpty(p.sent)
}

// entries is the shadow of a map. Walking a slice and looking each name up is several times
// faster than walking the map.
type entries[T any, M message[T]] []entry[T, M]

type entry[T any, M message[T]] struct {
	part[T, M]
	name    string
	born    int64
	removed bool
}

func (es *entries[T, M]) diff(s *stamp, live map[string]*T) (dirty map[string]*T, removed []string) {
	carry := func(e *entry[T, M], value *T) {
		if value := e.diff(s, value); value != nil {
			dirty = orEmptyMap(dirty)
			dirty[e.name] = value
		}
	}
	kept, found := (*es)[:0], 0
	for _, e := range *es {
		value, present := live[e.name]
		if present == e.removed {
			e.removed, e.changed = !present, s.version
		}
		switch {
		case present:
			found++
			carry(&e, value)
		case !s.neverStored(e.born) && s.carries(e.changed):
			removed = append(removed, e.name)
		default:
			continue
		}
		kept = append(kept, e)
	}
	if found < len(live) {
		for _, name := range newNames(live, kept, func(e entry[T, M]) string { return e.name }) {
			kept = append(kept, entry[T, M]{part: part[T, M]{changed: s.version}, name: name, born: s.version})
			carry(&kept[len(kept)-1], live[name])
		}
	}
	*es = kept
	return dirty, removed
}

// newNames returns the names in a map that its shadow lacks.
func newNames[V, E any](live map[string]V, shadow []E, name func(E) string) []string {
	known := make(map[string]bool, len(shadow))
	for _, e := range shadow {
		known[name(e)] = true
	}
	names := make([]string, 0, len(live))
	for name := range live {
		if !known[name] {
			names = append(names, name)
		}
	}
	return names
}
