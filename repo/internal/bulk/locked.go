package bulk

import (
	"fmt"
	"reflect"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// location is the system column that says where on disk a row's version is.
var location = Column{Name: `"ctid"`, Element: "tid", Key: true}

// Locked reads rows that nothing else may write until the transaction ends, and then updates them.
// It remembers where each is, so an update needs no index, and it sends only the columns that changed.
type Locked[M any] struct {
	table *Table[M]
	at    map[*M]pgtype.TID
	spare []M
}

// Locked returns a reader and writer for one transaction, which expects about this many rows.
func (t *Table[M]) Locked(rows int) *Locked[M] {
	return &Locked[M]{table: t, at: make(map[*M]pgtype.TID, rows)}
}

// Select is Table.Select, with a new row for each call.
func (l *Locked[M]) Select(batch *pgx.Batch, each func(*M), clauses string, args ...any) {
	var at pgtype.TID
	l.table.scan(batch.Queue("SELECT "+l.table.selected+", t.ctid FROM "+l.table.name+" AS t "+clauses, args...), func(scanned *M) {
		if len(l.spare) == 0 {
			l.spare = make([]M, min(4+len(l.at), 256))
		}
		row := &l.spare[0]
		*row, l.spare, l.at[row] = *scanned, l.spare[1:], at
		each(row)
	}, &at)
}

// Update queues the change of each row that Select gave to its new value.
func (l *Locked[M]) Update(batch *pgx.Batch, before, after []*M) {
	var changed columnSet
	locations := make([]pgtype.TID, len(before))
	for i := range before {
		locations[i] = l.at[before[i]]
		old, now := reflect.ValueOf(before[i]).Elem(), reflect.ValueOf(after[i]).Elem()
		for bit := range l.table.fields {
			if c := &l.table.fields[bit]; changed&(1<<bit) == 0 && !same(old.FieldByIndex(c.index), now.FieldByIndex(c.index)) {
				changed |= 1 << bit
			}
		}
	}
	if changed == 0 {
		return
	}
	// A row that was written from outside has moved. That must fail the statement, before a COMMIT that follows it.
	table := l.table.narrow(changed)
	statement := fmt.Sprintf(`WITH updated AS (%s RETURNING 1) SELECT realm.fail_moved_row() FROM updated HAVING count(*) <> cardinality($%d)`,
		table.updateAt, len(table.values)+1)
	queue(batch, statement, table.values, after, locations)
}
