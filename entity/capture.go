package entity

// captured holds one model's clones. They are compared off the game loop, with what is stored
// by the time that their turn comes.
type captured[T any] struct {
	from   *Tracked[T]
	values []*T
}

func (c *captured[T]) size() int { return len(c.values) }

func (c *captured[T]) write(tx *Tx) (written int, err error) {
	t, table := c.from, c.from.table()
	var changed []*T
	clear(t.seen)
	for i, value := range c.values {
		row := rowOf(value)
		id := table.ID(row)
		if t.seen[id] = value; len(t.seen) == i {
			return 0, t.refuse("the source yielded entity %d twice", id)
		}
		if known := t.known[id]; known == nil || !table.Same(rowOf(known), row) {
			changed = append(changed, new(*value)) // a copy, since writing sets UpdatedAt
		}
	}
	return len(changed), table.Upsert(tx.unit, rowsOf(changed))
}

// stored also forgets the entities that were absent, so memory follows the live world.
func (c *captured[T]) stored() {
	t := c.from
	t.known, t.seen = t.seen, t.known
	clear(t.seen)
}
