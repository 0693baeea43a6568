package api

import (
	"cmp"
	"maps"
	"slices"
)

// The maps that a key has. Each entry is saved and removed by itself.
var (
	ComponentMap = Map[*Component]{
		name: "components", limit: MaxComponents, check: (*Component).validate,
		size:    func(c *Component) int { return len(c.GetJson()) + len(c.GetData()) },
		entries: func(d *Data) *map[string]*Component { return &d.Components },
		removed: func(r *Removed) *[]string { return &r.Components },
	}
	IndexEntryMap = Map[*IndexEntry]{
		name: "index_entries", limit: MaxIndexEntries, check: (*IndexEntry).validate,
		entries: func(d *Data) *map[string]*IndexEntry { return &d.IndexEntries },
		removed: func(r *Removed) *[]string { return &r.IndexEntries },
	}
	SkillGroupMap = Map[*SkillGroup]{
		name: "skill_groups", inState: true, limit: MaxEntries,
		check: func(g *SkillGroup) *Refusal {
			return cmp.Or(natural("xp", g.GetXp()), list("skills", g.GetSkills(), MaxEntries, func(name string) *Refusal { return CheckLabel("", name) }))
		},
		entries: func(d *Data) *map[string]*SkillGroup { return &d.State.SkillGroups },
		removed: func(r *Removed) *[]string { return &r.SkillGroups },
	}
	PetMap = Map[*Pet]{
		name: "pets", inState: true, limit: MaxEntries,
		check: func(p *Pet) *Refusal {
			return cmp.Or(optionalLabel("name", p.GetName()), optionalLabel("species", p.GetSpecies()), blob("data", p.GetData(), MaxBlobSize))
		},
		size:    func(p *Pet) int { return len(p.GetData()) },
		entries: func(d *Data) *map[string]*Pet { return &d.State.Pets },
		removed: func(r *Removed) *[]string { return &r.Pets },
	}
	AbilityBarMap = Map[*AbilityBar]{
		name: "ability_bars", inState: true, limit: MaxEntries,
		check: func(bar *AbilityBar) *Refusal {
			return list("abilities", bar.GetAbilities(), MaxEntries, func(name string) *Refusal { return optionalLabel("", name) })
		},
		entries: func(d *Data) *map[string]*AbilityBar { return &d.State.AbilityBars },
		removed: func(r *Removed) *[]string { return &r.AbilityBars },
	}
	UnlockMap = Map[*Bitset]{
		name: "unlocks", inState: true, limit: MaxEntries,
		check:   func(set *Bitset) *Refusal { return blob("bits", set.GetBits(), MaxBlobSize) },
		size:    func(set *Bitset) int { return len(set.GetBits()) },
		entries: func(d *Data) *map[string]*Bitset { return &d.State.Unlocks },
		removed: func(r *Removed) *[]string { return &r.Unlocks },
	}

	// Maps lists them all. TestEveryMapAndPartIsDescribed fails for one that is missing.
	Maps = []AnyMap{&ComponentMap, &IndexEntryMap, &SkillGroupMap, &PetMap, &AbilityBarMap, &UnlockMap}
)

// AnyMap is what can be done with a Map without knowing the type of its entries.
type AnyMap interface {
	// Field is the map's path within Data.
	Field() string
	// Limit is the most entries that a key may have.
	Limit() int
	// Len counts the entries in some data.
	Len(data *Data) int
	// Names lists the entries in some data.
	Names(data *Data) []string
	// Size says how much an entry in some data counts against MaxKeySize.
	Size(data *Data, name string) int
	// Removed lists the entries that a save removes.
	Removed(removed *Removed) []string
	// Remove adds to that list.
	Remove(removed *Removed, names ...string)

	validate(data *Data) *Refusal
	fill(data *Data)
	overlay(into, early, late change)
	diff(into change, live, saved *Data)
	apply(changed change, to *Data)
	eachAlone(data *Data, yield func(entry *Data))
}

// A Map describes one of a key's maps, whose entries are of type V.
type Map[V Value[V]] struct {
	name    string
	inState bool
	limit   int
	check   func(V) *Refusal
	size    func(V) int // of the bytes that count against MaxKeySize, if any do
	entries func(*Data) *map[string]V
	removed func(*Removed) *[]string
}

// OnlyCharacters reports whether other keys lack the map.
func (m *Map[V]) OnlyCharacters() bool { return m.inState }

// In returns the map's entries in some data, which may be nil.
func (m *Map[V]) In(data *Data) map[string]V {
	if data == nil || m.inState && data.State == nil {
		return nil
	}
	return *m.entries(data)
}

// Put sets one entry.
func (m *Map[V]) Put(data *Data, name string, value V) {
	m.fill(data)
	(*m.entries(data))[name] = value
}

func (m *Map[V]) fill(data *Data) {
	if m.inState && data.State == nil {
		data.State = &State{}
	}
	makeIfNil(m.entries(data))
}

// Size implements AnyMap.
func (m *Map[V]) Size(data *Data, name string) int {
	if m.size == nil {
		return 0
	}
	return m.size(m.In(data)[name])
}

// Field implements AnyMap.
func (m *Map[V]) Field() string {
	if m.inState {
		return "state." + m.name
	}
	return m.name
}

// Limit implements AnyMap.
func (m *Map[V]) Limit() int { return m.limit }

// Len implements AnyMap.
func (m *Map[V]) Len(data *Data) int { return len(m.In(data)) }

// Names implements AnyMap.
func (m *Map[V]) Names(data *Data) []string { return slices.Collect(maps.Keys(m.In(data))) }

// Removed implements AnyMap.
func (m *Map[V]) Removed(removed *Removed) []string {
	if removed == nil {
		return nil
	}
	return *m.removed(removed)
}

// Remove implements AnyMap.
func (m *Map[V]) Remove(removed *Removed, names ...string) {
	*m.removed(removed) = append(*m.removed(removed), names...)
}

func (m *Map[V]) validate(data *Data) *Refusal {
	if m.Len(data) == 0 {
		return nil
	}
	return entries(m.Field(), m.In(data), m.limit, m.check)
}

func (m *Map[V]) overlay(into, early, late change) {
	values, gone := overlay(m.In(early.data), m.Removed(early.removed), m.In(late.data), m.Removed(late.removed))
	for name, value := range values {
		m.Put(into.data, name, value)
	}
	m.Remove(into.removed, gone...)
}

func (m *Map[V]) diff(into change, live, saved *Data) {
	now, before := m.In(live), m.In(saved)
	if len(now)+len(before) == 0 {
		return
	}
	kept := 0
	for name, value := range now {
		old, had := before[name]
		if had {
			kept++
		}
		if !had || !same(value, old) {
			m.Put(into.data, name, value.CloneVT())
		}
	}
	if kept == len(before) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if _, has := now[name]; !has {
			m.Remove(into.removed, name)
		}
	}
}

func (m *Map[V]) apply(changed change, to *Data) {
	if m.Len(changed.data) > 0 {
		m.fill(to)
		maps.Copy(m.In(to), m.In(changed.data))
	}
	for _, name := range m.Removed(changed.removed) {
		delete(m.In(to), name)
	}
}

func (m *Map[V]) eachAlone(data *Data, yield func(*Data)) {
	for name, value := range m.In(data) {
		alone := &Data{}
		m.Put(alone, name, value)
		yield(alone)
	}
}
