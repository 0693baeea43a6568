// Package bulk builds set-based statements from GORM models. Each column travels as one array
// parameter, so a statement's text and plan are the same for one row and for thousands.
package bulk

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
	"gorm.io/gorm/schema"
)

// A Table queues statements for the model M.
type Table[M any] struct {
	name     string
	columns  []column
	written  []column // all but what the database generates
	keys     []column // of the primary key
	values   []column // those that are written, less the primary key
	narrowed sync.Map // of columnSet to *Table[M]

	selected, insert, update, updateAt, upsert, delete string
}

// A columnSet has a bit for each of a table's columns.
type columnSet uint64

// Of returns the table of a model. It panics on a model that it cannot send,
// so call it when the package is initialised.
func Of[M schema.Tabler]() *Table[M] {
	model, err := schema.Parse(new(M), new(sync.Map), schema.NamingStrategy{})
	if err != nil {
		panic(err)
	}
	if len(model.Fields) > 64 {
		panic("bulk: " + model.Name + " has more columns than a columnSet has bits")
	}
	var columns []column
	for _, field := range model.Fields {
		columns = append(columns, newColumn(field))
	}
	return newTable[M](model.Table, columns)
}

// Only returns the table narrowed to its primary key and the named fields.
// The name of an embedded struct stands for all of its fields.
func (t *Table[M]) Only(fields ...string) *Table[M] {
	var set columnSet
	for i, c := range t.columns {
		if slices.Contains(fields, c.BindNames[0]) {
			set |= 1 << i
		}
	}
	return t.narrow(set)
}

func (t *Table[M]) narrow(set columnSet) *Table[M] {
	table, known := t.narrowed.Load(set)
	if !known {
		var columns []column
		for i, c := range t.columns {
			if c.PrimaryKey || set&(1<<i) != 0 {
				columns = append(columns, c)
			}
		}
		table, _ = t.narrowed.LoadOrStore(set, newTable[M](t.name, columns))
	}
	return table.(*Table[M])
}

func newTable[M any](name string, columns []column) *Table[M] {
	t := &Table[M]{name: name, columns: columns}
	t.written = slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.AutoIncrement })
	t.values = slices.DeleteFunc(slices.Clone(t.written), func(c column) bool { return c.PrimaryKey })
	keys := slices.DeleteFunc(slices.Clone(t.written), func(c column) bool { return !c.PrimaryKey })
	sets := join(t.values, ", ", func(c column) string { return c.quoted() + " = " + c.value() })

	t.selected = join(columns, ", ", column.read)
	t.insert = fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s",
		name, join(t.written, ", ", column.quoted), join(t.written, ", ", column.value), unnest(t.written))
	t.upsert = fmt.Sprintf("%s ON CONFLICT (%s) DO UPDATE SET %s", t.insert, join(keys, ", ", column.quoted),
		join(t.values, ", ", func(c column) string { return c.quoted() + " = excluded." + c.quoted() }))
	// A plain equality would let the planner walk the whole index of a table that was small when it last looked.
	byKey := join(keys, " AND ", func(c column) string { return "t." + c.quoted() + " = ANY (ARRAY[" + c.value() + "])" })
	t.update = fmt.Sprintf("UPDATE %s AS t SET %s FROM %s WHERE %s", name, sets, unnest(t.written), byKey)
	t.keys, t.delete = keys, fmt.Sprintf("DELETE FROM %s AS t USING %s WHERE %s", name, unnest(keys), byKey)
	t.updateAt = fmt.Sprintf("UPDATE %s AS t SET %s FROM %s WHERE t.ctid = u.ctid", name, sets, unnest(append(slices.Clip(t.values), location)))
	return t
}

func join(columns []column, separator string, text func(column) string) string {
	parts := make([]string, len(columns))
	for i, c := range columns {
		parts[i] = text(c)
	}
	return strings.Join(parts, separator)
}

// unnest zips array parameters into rows. In a select list it streams them, where in FROM it would store each array first.
func unnest(columns []column) string {
	n := 0
	return "(SELECT " + join(columns, ", ", func(c column) string {
		n++
		return fmt.Sprintf("unnest($%d::%s[]) AS %s", n, c.wireType, c.quoted())
	}) + ") AS u"
}

// Name returns the table's qualified name.
func (t *Table[M]) Name() string { return t.name }

// Select queues a query, in whose clauses the table is called t, and calls each for every row.
// The row is reused between calls, but the strings and slices in it are not.
func (t *Table[M]) Select(batch *pgx.Batch, each func(*M), clauses string, args ...any) {
	t.scan(batch.Queue("SELECT "+t.selected+" FROM "+t.name+" AS t "+clauses, args...), each)
}

func (t *Table[M]) scan(query *pgx.QueuedQuery, each func(*M), more ...any) {
	query.Query(func(rows pgx.Rows) error {
		row := new(M)
		fields := reflect.ValueOf(row).Elem()
		targets := make([]any, len(t.columns), len(t.columns)+len(more))
		for i, c := range t.columns {
			targets[i] = c.target(fields)
		}
		_, err := pgx.ForEachRow(rows, append(targets, more...), func() error {
			each(row)
			return nil
		})
		return err
	})
}

// Insert queues the insertion of rows, if there are any.
func (t *Table[M]) Insert(batch *pgx.Batch, rows []*M) { queue(batch, t.insert, t.written, rows) }

// Update queues an update of rows by primary key, if there are any.
func (t *Table[M]) Update(batch *pgx.Batch, rows []*M) { queue(batch, t.update, t.written, rows) }

// Upsert queues an insertion that updates the rows that exist, if there are any.
func (t *Table[M]) Upsert(batch *pgx.Batch, rows []*M) { queue(batch, t.upsert, t.written, rows) }

// Delete queues the deletion of rows by primary key, if there are any.
func (t *Table[M]) Delete(batch *pgx.Batch, rows []*M) { queue(batch, t.delete, t.keys, rows) }

func queue[M any](batch *pgx.Batch, statement string, columns []column, rows []*M, more ...any) {
	if len(rows) == 0 {
		return
	}
	structs := make([]reflect.Value, len(rows))
	for i, row := range rows {
		structs[i] = reflect.ValueOf(row).Elem()
	}
	arrays := make([]any, len(columns), len(columns)+len(more))
	for i, c := range columns {
		arrays[i] = c.gather(structs, c.index)
	}
	batch.Queue(statement, append(arrays, more...)...)
}
