package entity

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/nexus/nexus/repo/entities"
)

// A source is a Tracked without its type parameter, so that a world can list them.
type source interface {
	table() *entities.Table
	capture() (capture, error)
	forget(ids []int64)
}

// A capture is one source's part of a snapshot.
type capture interface {
	counts() (live, changed int)
	write(context.Context, *Tx) error
	stored()
}

// Tracked is one model's part of a world.
type Tracked[T any] struct {
	world *World
	of    Table[T]
	live  func() iter.Seq[*T]
	clone func(*T) *T

	// known holds the entities as they are stored. A worker updates it after each commit,
	// and the loop reads it only when the world has nothing in the queue.
	known    map[int64]*record[T]
	captures int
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
	case table.bound.side != w.options.Side:
		problem = fmt.Sprintf("this world is on the %s side: claim another with WorldOptions.Side", w.options.Side)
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

// Load reads the entities that a filter keeps, for the game to make live, and notes that they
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
	t.known[t.table().ID(rowOf(value))] = &record[T]{*value, t.captures}
}

func (t *Tracked[T]) forget(ids []int64) {
	for _, id := range ids {
		delete(t.known, id)
	}
}
