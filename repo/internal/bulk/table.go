package bulk

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"
	"gorm.io/gorm/schema"
)

// A Table queues statements for the model M.
type Table[M any] struct {
	name     string
	fields   []field
	written  []field  // all but what the database generates
	keys     []field  // of the primary key
	values   []field  // those that are written, less the primary key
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
	var fields []field
	for _, f := range model.Fields {
		fields = append(fields, newField(f))
	}
	return newTable[M](model.Table, fields)
}

// Only returns the table narrowed to its primary key and the named fields.
// The name of an embedded struct stands for all of its fields.
func (t *Table[M]) Only(fields ...string) *Table[M] {
	var set columnSet
	for i, c := range t.fields {
		if slices.Contains(fields, c.schema.BindNames[0]) {
			set |= 1 << i
		}
	}
	return t.narrow(set)
}

func (t *Table[M]) narrow(set columnSet) *Table[M] {
	table, known := t.narrowed.Load(set)
	if !known {
		var fields []field
		for i, c := range t.fields {
			if c.Key || set&(1<<i) != 0 {
				fields = append(fields, c)
			}
		}
		table, _ = t.narrowed.LoadOrStore(set, newTable[M](t.name, fields))
	}
	return table.(*Table[M])
}

func newTable[M any](name string, fields []field) *Table[M] {
	t := &Table[M]{name: name, fields: fields}
	t.written = filter(fields, func(f field) bool { return !f.schema.AutoIncrement })
	t.keys = filter(t.written, func(f field) bool { return f.Key })
	t.values = filter(t.written, func(f field) bool { return !f.Key })
	written := columnsOf(t.written)
	// A plain equality would let the planner walk the whole index of a table that was small when it last looked.
	byKey := join(t.keys, " AND ", func(f field) string { return "t." + f.Name + " = ANY (ARRAY[" + f.Value + "])" })

	t.selected = join(fields, ", ", func(f field) string { return f.read })
	t.insert, t.upsert, t.update = written.Insert(name), written.Upsert(name), written.Update(name, byKey)
	t.updateAt = append(columnsOf(t.values), location).Update(name, "t.ctid = u.ctid")
	t.delete = fmt.Sprintf("DELETE FROM %s AS t USING %s WHERE %s", name, written.keys().unnest(), byKey)
	return t
}

func columnsOf(fields []field) (columns Columns) {
	for _, f := range fields {
		columns = append(columns, f.Column)
	}
	return columns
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
		targets := make([]any, len(t.fields), len(t.fields)+len(more))
		for i, c := range t.fields {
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

func queue[M any](batch *pgx.Batch, statement string, fields []field, rows []*M, more ...any) {
	if len(rows) == 0 {
		return
	}
	structs := make([]reflect.Value, len(rows))
	for i, row := range rows {
		structs[i] = reflect.ValueOf(row).Elem()
	}
	arrays := make([]any, len(fields), len(fields)+len(more))
	for i, c := range fields {
		arrays[i] = c.gather(structs, c.index)
	}
	batch.Queue(statement, append(arrays, more...)...)
}
