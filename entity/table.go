package entity

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/entities"
	"github.com/nexus/nexus/repo/page"
)

// A Table reads and writes the entities of one model. What it returns is detached: changing it
// saves nothing. Its methods wait for the database, so they are not for the game loop.
type Table[T any] struct {
	store *Store
	bound boundTable
	tx    *Tx // nil unless it is In one
}

type boundTable struct {
	*entities.Table
	side Side
}

// A Filter chooses entities. The zero value keeps them all.
type Filter = entities.Filter

// Where makes a filter from a SQL condition, with a ? for each argument.
func Where(condition string, args ...any) Filter { return Filter{Condition: condition, Args: args} }

// TableOf returns the table of a model that some module lists.
func TableOf[T any](s *Store) (Table[T], error) {
	bound, ok := s.tables[reflect.TypeFor[T]()]
	if !ok {
		return Table[T]{}, fmt.Errorf("%s is not among any module's Models", reflect.TypeFor[T]())
	}
	return Table[T]{store: s, bound: bound}, nil
}

// In returns the table as part of a transaction.
func (t Table[T]) In(tx *Tx) Table[T] {
	t.tx = tx
	return t
}

// Get returns an entity, or a refusal with the code NOT_FOUND.
func (t Table[T]) Get(ctx context.Context, id int64) (*T, error) {
	return read(ctx, t, func(db *gorm.DB) (*T, error) { return entities.Get[T](db, t.bound.Table, id) })
}

// All returns every entity in the order of their ids, however many there are.
func (t Table[T]) All(ctx context.Context) ([]*T, error) { return t.all(ctx, Filter{}) }

func (t Table[T]) all(ctx context.Context, filter Filter) ([]*T, error) {
	return read(ctx, t, func(db *gorm.DB) ([]*T, error) { return entities.All[T](db, t.bound.Table, filter) })
}

// Query returns a page of the entities that a filter keeps, in the order of their ids.
// The cursor is "" or the Next of the page before. A limit of 0 means 50, and the most is 1,000.
func (t Table[T]) Query(ctx context.Context, filter Filter, cursor string, limit int) (page.Of[*T], error) {
	return read(ctx, t, func(db *gorm.DB) (page.Of[*T], error) {
		return entities.Page[T](db, t.bound.Table, filter, page.Request{Cursor: cursor, Limit: limit})
	})
}

// Upsert writes entities, all or none. One with a zero id is always inserted, and gets its id from
// the table's sequence. If the insert fails the id is zero again; a later rollback leaves it set.
//
// With a version field, an entity that was changed or deleted since it was read is refused with
// VERSION_CONFLICT. The field rises with each write, and falls back if that does not commit.
func (t Table[T]) Upsert(ctx context.Context, values ...*T) error {
	if i := slices.Index(values, nil); i >= 0 {
		return api.Refuse(api.Code_INVALID, "", "is nil").At("values", i)
	}
	rows := rowsOf(values)
	fresh := slices.DeleteFunc(slices.Clone(rows), func(row entities.Row) bool { return t.bound.ID(row) != 0 })
	err := t.write(ctx, func(tx *Tx) error {
		if err := t.bound.Upsert(tx.unit, rows); err != nil {
			return err
		}
		t.bound.StepVersions(rows, 1)
		tx.undo = append(tx.undo, func() { t.bound.StepVersions(rows, -1) })
		for _, row := range rows {
			tx.touch(t.bound.Table, t.bound.ID(row))
		}
		return nil
	})
	// What may have been stored keeps its id, so that trying again cannot make a second one.
	if err != nil && repo.CodeOf(err) != repo.OutcomeUnknown {
		t.bound.ClearIDs(fresh)
	}
	return err
}

// Delete removes entities. It succeeds for one that is already gone.
func (t Table[T]) Delete(ctx context.Context, ids ...int64) error {
	return t.write(ctx, func(tx *Tx) error {
		tx.touch(t.bound.Table, ids...)
		return t.bound.Delete(tx.unit, ids)
	})
}

// ReserveIDs returns ids that the table's sequence will never give again, for entities that need
// one before they are stored. No rollback undoes it.
func (t Table[T]) ReserveIDs(ctx context.Context, count int) ([]int64, error) {
	if t.tx != nil && t.tx.ended.Load() {
		return nil, ErrTxEnded
	}
	return t.bound.Reserve(ctx, count)
}

func read[T, R any](ctx context.Context, t Table[T], query func(*gorm.DB) (R, error)) (result R, err error) {
	run := func(db *gorm.DB) (err error) {
		result, err = query(db)
		return err
	}
	if t.tx == nil {
		err = t.store.database(t.bound.side).Read(ctx, run)
	} else {
		err = t.tx.useTable(ctx, t.bound, func() error { return run(t.tx.unit.DB) })
	}
	return result, err
}

func (t Table[T]) write(ctx context.Context, change func(*Tx) error) error {
	if t.tx == nil {
		return t.store.Transact(ctx, t.bound.side, func(tx *Tx) error { return t.In(tx).write(ctx, change) })
	}
	return t.tx.useTable(ctx, t.bound, func() error { return t.tx.fail(change(t.tx)) })
}

func rowOf[T any](value *T) entities.Row { return reflect.ValueOf(value).Elem() }

func rowsOf[T any](values []*T) []entities.Row {
	rows := make([]entities.Row, len(values))
	for i, value := range values {
		rows[i] = rowOf(value)
	}
	return rows
}
