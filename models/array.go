// Package models holds what the GORM models of every schema share.
package models

import (
	"database/sql/driver"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgtype"
)

// An Array is a PostgreSQL array, as a column or as one parameter. GORM would spread a plain slice over many.
type Array[T string | int64 | float32 | float64] []T

var quoter = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Value implements driver.Valuer. It writes the literal itself, since every save sends one and pgx would use reflection.
func (a Array[T]) Value() (driver.Value, error) {
	if a == nil {
		return nil, nil
	}
	text := append(make([]byte, 0, 64), '{')
	for i := range a {
		if i > 0 {
			text = append(text, ',')
		}
		switch element := any(&a[i]).(type) {
		case *string:
			text = append(append(append(text, '"'), quoter.Replace(*element)...), '"')
		case *int64:
			text = strconv.AppendInt(text, *element, 10)
		case *float32:
			text = strconv.AppendFloat(text, float64(*element), 'g', -1, 32)
		case *float64:
			text = strconv.AppendFloat(text, *element, 'g', -1, 64)
		}
	}
	return string(append(text, '}')), nil
}

// typeMaps are costly to make, and not safe for concurrent use.
var typeMaps = sync.Pool{New: func() any { return pgtype.NewMap() }}

// Scan implements sql.Scanner.
func (a *Array[T]) Scan(stored any) error {
	types := typeMaps.Get().(*pgtype.Map)
	defer typeMaps.Put(types)
	return types.SQLScanner((*[]T)(a)).Scan(stored)
}
