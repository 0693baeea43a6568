package entity

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/entities"
)

// A source is a Tracked of any type.
type source interface {
	table() *entities.Table
	capture() (capture, error)
	forget(ids []int64)
}

// A capture is one source's part of a snapshot.
type capture interface {
	size() int
	write(*Tx) (written int, err error)
	stored()
}

// Tracked is one model's part of a world.
type Tracked[T any] struct {
	world *World
	of    Table[T]
	live  func() iter.Seq[*T]
	clone func(*T) *T
	count int // of the last capture

	// known holds the entities as they are stored. From the world's first request on,
	// only the worker that runs its current job touches it.
	known       map[int64]*record[T]
	comparisons int
}

// Track makes a model part of a world's snapshots. Both functions run on the game loop: live yields
// the entities, and clone copies one with everything mutable that it holds. Tables are written in
// the order that they were tracked. Track them all before the world's first request.
//
// From then on those rows are the world's: write or delete them only by [World.Critical].
func Track[T any](w *World, table Table[T], live func() iter.Seq[*T], clone func(*T) *T) (*Tracked[T], error) {
	var problem string
	switch {
	case live == nil || clone == nil:
		problem = "it needs a source and a clone"
	case w.version > 0:
		problem = "the world has begun to save"
	case table.bound.side != Realm:
		problem = "a world's transactions are on the realm side"
	case table.bound.Versioned():
		problem = "it has a version field, which a snapshot could not keep current in memory"
	}
	for _, other := range w.sources {
		if other.table() == table.bound.Table {
			problem = "it is tracked already"
		}
	}
	if problem != "" {
		return nil, fmt.Errorf("track %s: %s", table.bound.Type(), problem)
	}
	t := &Tracked[T]{world: w, of: table.In(nil), live: live, clone: clone, known: map[int64]*record[T]{}}
	w.sources = append(w.sources, t)
	return t, nil
}

// Load reads the entities that a filter keeps, for the game to bring to life, and notes that they
// need no saving until they change. It waits for the database: call it before the loop starts.
func (t *Tracked[T]) Load(ctx context.Context, filter Filter) ([]*T, error) {
	if t.world.version > 0 {
		return nil, errors.New("load a world before its first request")
	}
	loaded, err := t.of.all(ctx, filter)
	if err != nil {
		return nil, err
	}
	for _, value := range loaded {
		copied, err := t.detach(value)
		if err != nil {
			return nil, err
		}
		t.remember(copied)
	}
	return loaded, nil
}

func (t *Tracked[T]) table() *entities.Table { return t.of.bound.Table }

func (t *Tracked[T]) remember(value *T) {
	t.known[t.table().ID(rowOf(value))] = &record[T]{*value, t.comparisons}
}

func (t *Tracked[T]) forget(ids []int64) {
	for _, id := range ids {
		delete(t.known, id)
	}
}

func (t *Tracked[T]) capture() (capture, error) {
	c := &captured[T]{from: t, values: make([]*T, 0, t.count)}
	for value := range t.live() {
		copied, err := t.detach(value)
		if err != nil {
			return nil, err
		}
		c.values = append(c.values, copied)
	}
	t.count = len(c.values)
	return c, nil
}

// detach clones a live entity. A clone that shared memory with it would always look unchanged.
func (t *Tracked[T]) detach(live *T) (*T, error) {
	if live == nil {
		return nil, t.refuse("the source yielded nil")
	}
	copied := t.clone(live)
	if copied == nil || copied == live {
		return nil, t.refuse("the clone must return a copy, not nil or the live value")
	}
	original, row := rowOf(live), rowOf(copied)
	switch id := t.table().ID(original); {
	case id == 0:
		return nil, t.refuse("a live entity has a zero id: reserve one for it, or upsert it first")
	case id != t.table().ID(row):
		return nil, t.refuse("the clone of entity %d has another id", id)
	}
	if field := t.table().Shared(original, row); field != "" {
		return nil, t.refuse("the clone shares %s with the live value: copy that too", field)
	}
	return copied, nil
}

func (t *Tracked[T]) refuse(format string, args ...any) error {
	return api.Refuse(api.Code_INVALID, t.table().Type().Name(), format, args...)
}
