package entities

import (
	"reflect"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/page"
)

// A Filter is a SQL condition with a ? for each argument. The zero value keeps every row.
type Filter struct {
	Condition string
	Args      []any
}

func (f Filter) on(db *gorm.DB) *gorm.DB {
	if f.Condition == "" {
		return db
	}
	return db.Where(gorm.Expr("( "+f.Condition+" )", f.Args...))
}

// Get reads one row.
func Get[T any](db *gorm.DB, t *Table, id int64) (*T, error) {
	rows, err := All[T](db, t, Filter{t.key + " = ?::bigint", []any{id}})
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, api.Refuse(api.Code_NOT_FOUND, "id", "there is no %s %d", t.schema.Name, id)
	}
	return rows[0], nil
}

// All reads every row that a filter keeps, in the order of their ids.
func All[T any](db *gorm.DB, t *Table, filter Filter) (rows []*T, err error) {
	err = filter.on(db).Order(t.key).Find(&rows).Error
	return rows, err
}

// Page is All, a page at a time.
func Page[T any](db *gorm.DB, t *Table, filter Filter, r page.Request) (page.Of[*T], error) {
	return page.OldestFirst(filter.on(db), r, t.key, func(row *T) int64 { return t.ID(reflect.ValueOf(row).Elem()) })
}
