package api

// parts are the messages of State that a save replaces whole. TestEveryMapAndPartIsDescribed fails for one that is missing.
var parts = []anyPart{
	partAt(func(s *State) **Progress { return &s.Progress }),
	partAt(func(s *State) **Position { return &s.Position }),
	partAt(func(s *State) **Stats { return &s.Stats }),
	partAt(func(s *State) **Look { return &s.Look }),
	partAt(func(s *State) **Body { return &s.Body }),
	partAt(func(s *State) **Profile { return &s.Profile }),
	partAt(func(s *State) **Class { return &s.Class }),
	partAt(func(s *State) **Navigation { return &s.Navigation }),
	partAt(func(s *State) **Ethos { return &s.Ethos }),
	partAt(func(s *State) **Background { return &s.Background }),
}

type anyPart interface {
	fill(state *State)
	overlay(into, late *Data)
	diff(into, live, saved *Data)
}

// A Value is a pointer to a generated message, for which nil and empty mean the same.
type Value[V any] interface {
	comparable
	SizeVT() int
	EqualVT(V) bool
	CloneVT() V
}

func same[V Value[V]](a, b V) bool {
	var absent V
	return a.EqualVT(b) || (a == absent || b == absent) && a.SizeVT()+b.SizeVT() == 0
}

type part[T any, V interface {
	*T
	Value[V]
}] func(*State) *V

func partAt[T any, V interface {
	*T
	Value[V]
}](field func(*State) *V) anyPart {
	return part[T, V](field)
}

func (p part[T, V]) in(data *Data) V {
	if data.GetState() == nil {
		return nil
	}
	return *p(data.State)
}

func (p part[T, V]) put(data *Data, value V) {
	if data.State == nil {
		data.State = &State{}
	}
	*p(data.State) = value
	p.fill(data.State)
}

func (p part[T, V]) fill(state *State) {
	if *p(state) == nil {
		*p(state) = new(T)
	}
}

func (p part[T, V]) overlay(into, late *Data) {
	if value := p.in(late); value != nil {
		p.put(into, value)
	}
}

func (p part[T, V]) diff(into, live, saved *Data) {
	if value := p.in(live); !same(value, p.in(saved)) {
		p.put(into, value.CloneVT())
	}
}

// Fill gives a character's state every part and map, so that a game can assign to any field.
func (s *State) Fill() {
	for _, part := range parts {
		part.fill(s)
	}
	for _, m := range Maps {
		m.fill(&Data{State: s})
	}
	makeIfNil(&s.Stats.Values)
	makeIfNil(&s.Look.Choices)
	makeIfNil(&s.Look.Bones)
	makeIfNil(&s.Ethos.Axes)
}

func makeIfNil[V any](m *map[string]V) {
	if *m == nil {
		*m = map[string]V{}
	}
}

// Diff puts copies of the parts and map entries in which live differs from saved into a save, and lists the entries that are gone.
// Items and currencies are left to the caller.
func Diff(into *SaveRequest, live, saved *Data) {
	for _, part := range parts {
		part.diff(into.Data, live, saved)
	}
	for _, m := range Maps {
		m.diff(change{into.Data, into.Removed}, live, saved)
	}
}

// Apply makes a save's changes to the parts and map entries of some data, which then shares their values.
func Apply(save *SaveRequest, to *Data) {
	for _, part := range parts {
		part.overlay(to, save.Data)
	}
	for _, m := range Maps {
		m.apply(change{save.Data, save.Removed}, to)
	}
}
