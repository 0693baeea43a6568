package entity

import "maps"

// A record is an entity as it is stored.
type record[T any] struct {
	value T
	seen  int // the last comparison that met it
}

// captured holds one model's clones. They are compared off the game loop, with what is stored
// by the time that their turn comes.
type captured[T any] struct {
	from    *Tracked[T]
	values  []*T
	changed []*T
}

func (c *captured[T]) size() int { return len(c.values) }

func (c *captured[T]) write(tx *Tx) (written int, err error) {
	t, table := c.from, c.from.table()
	t.comparisons++
	c.changed = nil
	for _, value := range c.values {
		row := rowOf(value)
		id := table.ID(row)
		if known := t.known[id]; known != nil {
			if known.seen == t.comparisons { // Upsert notices a new one that is repeated
				return 0, t.refuse("entity %d occurs twice", id)
			}
			if known.seen = t.comparisons; table.Same(rowOf(&known.value), row) {
				continue
			}
		}
		c.changed = append(c.changed, value)
	}
	return len(c.changed), table.Upsert(tx.unit, table.Stampable(rowsOf(c.changed)))
}

// stored also forgets the entities that were absent, so that memory follows the live world.
func (c *captured[T]) stored() {
	t := c.from
	for _, value := range c.changed {
		t.remember(value)
	}
	if len(t.known) > len(c.values) {
		maps.DeleteFunc(t.known, func(_ int64, known *record[T]) bool { return known.seen != t.comparisons })
	}
}
