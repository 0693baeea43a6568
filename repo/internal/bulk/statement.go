// Package bulk builds set-based statements from GORM models. Each column travels as one array
// parameter, so a statement's text and plan are the same for one row and for thousands.
//
// A Table does all of that for one of nexus's own models. A game's models, whose types are known
// only at run time, use the parts that it is built from: Columns and Binary.
package bulk

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A Column is one array parameter of a statement. In a statement the table is called t, and the rows that are sent u.
type Column struct {
	Name    string // quoted
	Element string // the type of the array's elements
	Value   string // the expression over u that is stored

	Key      bool // it is part of the primary key, which no statement updates
	Identity bool // the database may insist on numbering it, and an insertion overrides that

	NoInsert, NoUpdate bool
}

// Columns are a statement's parameters, in order.
type Columns []Column

// Insert returns the statement that inserts every row.
func (cs Columns) Insert(table string) string {
	inserted, override := filter(cs, func(c Column) bool { return !c.NoInsert }), ""
	if slices.ContainsFunc(cs, func(c Column) bool { return c.Identity }) {
		override = " OVERRIDING SYSTEM VALUE"
	}
	return fmt.Sprintf("INSERT INTO %s (%s)%s SELECT %s FROM %s",
		table, inserted.names(), override, join(inserted, ", ", func(c Column) string { return c.Value }), cs.unnest())
}

// Upsert returns the statement that inserts the new rows and updates the others.
func (cs Columns) Upsert(table string) string {
	action := "NOTHING"
	if sets := cs.sets(func(c Column) string { return "excluded." + c.Name }); sets != "" {
		action = "UPDATE SET " + sets
	}
	return fmt.Sprintf("%s ON CONFLICT (%s) DO %s", cs.Insert(table), cs.keys().names(), action)
}

// Update returns the statement that updates the rows which a condition on t and u pairs with those sent.
func (cs Columns) Update(table, condition string) string {
	return fmt.Sprintf("UPDATE %s AS t SET %s FROM %s WHERE %s", table, cs.sets(func(c Column) string { return c.Value }), cs.unnest(), condition)
}

func (cs Columns) keys() Columns { return filter(cs, func(c Column) bool { return c.Key }) }

func (cs Columns) names() string { return join(cs, ", ", func(c Column) string { return c.Name }) }

func (cs Columns) sets(value func(Column) string) string {
	updated := filter(cs, func(c Column) bool { return !c.Key && !c.NoUpdate })
	return join(updated, ", ", func(c Column) string { return c.Name + " = " + value(c) })
}

// unnest zips the arrays into rows. In a select list it streams them, where in FROM it would store each array first.
func (cs Columns) unnest() string {
	n := 0
	return "(SELECT " + join(cs, ", ", func(c Column) string {
		n++
		return fmt.Sprintf("unnest($%d::%s[]) AS %s", n, c.Element, c.Name)
	}) + ") AS u"
}

func filter[S ~[]E, E any](all S, keep func(E) bool) (kept S) {
	for _, one := range all {
		if keep(one) {
			kept = append(kept, one)
		}
	}
	return kept
}

func join[E any](all []E, separator string, text func(E) string) string {
	parts := make([]string, len(all))
	for i, one := range all {
		parts[i] = text(one)
	}
	return strings.Join(parts, separator)
}

// A Gather collects one field of each row into an array parameter.
type Gather func(rows []reflect.Value, field []int) any

// Binary says how to send a signed integer, a float or a boolean, which spares printing and parsing it.
// For any other type the Gather is nil.
func Binary(t reflect.Type) (element string, _ Gather) {
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		return "bigint", gather(reflect.Value.Int)
	case zero.CanFloat():
		return "float8", gather(reflect.Value.Float)
	case zero.Kind() == reflect.Bool:
		return "boolean", gather(reflect.Value.Bool)
	}
	return "", nil
}

func gather[T any](get func(reflect.Value) T) Gather {
	return func(rows []reflect.Value, field []int) any {
		values := make([]T, len(rows))
		for i, row := range rows {
			values[i] = get(row.FieldByIndex(field))
		}
		return values
	}
}
