package entity

import (
	"context"
	"maps"

	"github.com/nexus/nexus/api"
)

// A record is an entity as it is stored.
type record[T any] struct {
	value T
	seen  int // the last capture that saw it
}

// captured holds clones of one model's changed entities.
type captured[T any] struct {
	from    *Tracked[T]
	live    int
	changed []*T
}

// capture compares on the game loop, since that costs less than cloning everything would.
func (t *Tracked[T]) capture() (capture, error) {
	c, table := &captured[T]{from: t}, t.table()
	t.captures++
	for value := range t.live() {
		if value == nil {
			return nil, t.refuse("the source yielded nil")
		}
		c.live++
		row := rowOf(value)
		if known := t.known[table.ID(row)]; known != nil {
			if known.seen == t.captures { // the write notices a new one that is repeated
				return nil, t.refuse("entity %d occurs twice", table.ID(row))
			}
			if known.seen = t.captures; table.Same(rowOf(&known.value), row) {
				continue
			}
		}
		copied, err := t.detach(value)
		if err != nil {
			return nil, err
		}
		c.changed = append(c.changed, copied)
	}
	return c, nil
}

// detach clones a live entity. A clone that shared memory with it would always look unchanged,
// and one that left out a field would erase what is stored there.
func (t *Tracked[T]) detach(live *T) (*T, error) {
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
	if field := t.table().Dropped(original, row); field != "" {
		return nil, t.refuse("the clone leaves out %s: copy that too", field)
	}
	return copied, nil
}

func (t *Tracked[T]) refuse(format string, args ...any) error {
	return api.Refuse(api.Code_INVALID, t.table().Type().Name(), format, args...)
}

func (c *captured[T]) counts() (live, changed int) { return c.live, len(c.changed) }

func (c *captured[T]) write(ctx context.Context, tx *Tx) error {
	table := c.from.of.bound
	return tx.useTable(ctx, table, func() error { return table.Upsert(tx.unit, table.CopyIfTimestamped(rowsOf(c.changed))) })
}

// stored also forgets the entities that were absent, so that memory follows the live world.
func (c *captured[T]) stored() {
	t := c.from
	for _, value := range c.changed {
		t.remember(value)
	}
	if len(t.known) > c.live {
		maps.DeleteFunc(t.known, func(_ int64, known *record[T]) bool { return known.seen != t.captures })
	}
}
