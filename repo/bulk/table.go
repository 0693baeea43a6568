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
	name    string
	columns []column
	written []column // all but what the database generates

	selects, insert, update, upsert string
}

// Of returns the table of a model. It panics on a field type that it cannot send,
// so call it when the package is initialised.
func Of[M schema.Tabler]() *Table[M] {
	model, err := schema.Parse(new(M), new(sync.Map), schema.NamingStrategy{})
	if err != nil {
		panic(err)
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
	return newTable[M](t.name, slices.DeleteFunc(slices.Clone(t.columns), func(c column) bool {
		return !c.PrimaryKey && !slices.Contains(fields, c.BindNames[0])
	}))
}

func newTable[M any](name string, columns []column) *Table[M] {
	t := &Table[M]{name: name, columns: columns}
	var read, names, arrays, values, keys, matches, sets, resets []string
	for _, c := range columns {
		read = append(read, c.read())
		if c.AutoIncrement {
			continue
		}
		t.written = append(t.written, c)
		names, values = append(names, c.quoted()), append(values, c.value())
		arrays = append(arrays, fmt.Sprintf("$%d::%s[]", len(t.written), c.wireType))
		if c.PrimaryKey {
			keys, matches = append(keys, c.quoted()), append(matches, "t."+c.quoted()+" = "+c.value())
		} else {
			sets, resets = append(sets, c.quoted()+" = "+c.value()), append(resets, c.quoted()+" = excluded."+c.quoted())
		}
	}
	list := func(parts []string) string { return strings.Join(parts, ", ") }
	rows := fmt.Sprintf("unnest(%s) AS u (%s)", list(arrays), list(names))
	t.selects = fmt.Sprintf("SELECT %s FROM %s AS t ", list(read), name)
	t.insert = fmt.Sprintf("INSERT INTO %s (%s) SELECT %s FROM %s", name, list(names), list(values), rows)
	t.update = fmt.Sprintf("UPDATE %s AS t SET %s FROM %s WHERE %s", name, list(sets), rows, strings.Join(matches, " AND "))
	t.upsert = fmt.Sprintf("%s ON CONFLICT (%s) DO UPDATE SET %s", t.insert, list(keys), list(resets))
	return t
}

// Select queues a query, in whose clauses the table is called t, and calls each for every row.
// The row is reused between calls, but the strings and slices in it are not.
func (t *Table[M]) Select(batch *pgx.Batch, each func(*M), clauses string, args ...any) {
	batch.Queue(t.selects+clauses, args...).Query(func(rows pgx.Rows) error {
		row := new(M)
		fields := reflect.ValueOf(row).Elem()
		targets := make([]any, len(t.columns))
		for i, c := range t.columns {
			targets[i] = c.target(fields)
		}
		_, err := pgx.ForEachRow(rows, targets, func() error {
			each(row)
			return nil
		})
		return err
	})
}

// Insert queues the insertion of rows, if there are any.
func (t *Table[M]) Insert(batch *pgx.Batch, rows []*M) { t.queue(batch, t.insert, rows) }

// Update queues an update of rows by primary key, if there are any.
func (t *Table[M]) Update(batch *pgx.Batch, rows []*M) { t.queue(batch, t.update, rows) }

// Upsert queues an insertion that updates the rows that exist, if there are any.
func (t *Table[M]) Upsert(batch *pgx.Batch, rows []*M) { t.queue(batch, t.upsert, rows) }

// Name returns the table's qualified name.
func (t *Table[M]) Name() string { return t.name }

func (t *Table[M]) queue(batch *pgx.Batch, statement string, rows []*M) {
	if len(rows) == 0 {
		return
	}
	structs := make([]reflect.Value, len(rows))
	for i, row := range rows {
		structs[i] = reflect.ValueOf(row).Elem()
	}
	arrays := make([]any, len(t.written))
	for i, c := range t.written {
		arrays[i] = c.gather(structs, c.index)
	}
	batch.Queue(statement, arrays...)
}
