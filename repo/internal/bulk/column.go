package bulk

import (
	"bytes"
	"database/sql/driver"
	"fmt"
	"reflect"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
	"gorm.io/gorm/schema"
)

// A column knows how one field of a model travels.
type column struct {
	*schema.Field
	index    []int
	wireType string       // of the array parameter's elements
	cast     string       // from wireType to the column's type, where they differ
	zero     string       // the literal that NULL stands for, under the tag default:null
	plain    reflect.Type // what pgx scans without reflection
	gather   func(rows []reflect.Value, index []int) any
}

func newColumn(field *schema.Field) column {
	c := column{Field: field, index: field.StructField.Index, plain: field.FieldType}
	switch kind := field.FieldType.Kind(); {
	case field.FieldType == reflect.TypeFor[time.Time]():
		c.wireType, c.gather = "timestamptz", gather(as[time.Time])
	case field.FieldType == reflect.TypeFor[*time.Time]():
		c.wireType, c.gather = "timestamptz", gather(func(v reflect.Value) pgtype.Timestamptz {
			if v.IsNil() {
				return pgtype.Timestamptz{}
			}
			return pgtype.Timestamptz{Time: *as[*time.Time](v), Valid: true}
		})
	case field.FieldType == reflect.TypeFor[uuid.UUID]():
		c.wireType, c.plain = "uuid", reflect.TypeFor[[16]byte]()
		c.gather = gather(func(v reflect.Value) pgtype.UUID { return pgtype.UUID{Bytes: as[uuid.UUID](v), Valid: true} })
	case field.FieldType == reflect.TypeFor[[]byte]():
		c.wireType, c.gather = "bytea", gather(reflect.Value.Bytes)
	case kind == reflect.Slice:
		// PostgreSQL has no ragged arrays, so each row's array travels as a literal.
		c.wireType, c.cast, c.gather = "text", "::"+string(field.DataType), gather(literal)
		c.plain = reflect.SliceOf(field.FieldType.Elem())
	case kind == reflect.String:
		c.wireType, c.zero, c.plain, c.gather = "text", "''", reflect.TypeFor[string](), gather(reflect.Value.String)
	case kind == reflect.Int64 || kind == reflect.Int32:
		c.wireType, c.zero, c.gather = "bigint", "0", gather(reflect.Value.Int)
	case kind == reflect.Uint32:
		c.wireType, c.gather = "bigint", gather(func(v reflect.Value) int64 { return int64(v.Uint()) })
	case kind == reflect.Float64:
		c.wireType, c.gather = "float8", gather(reflect.Value.Float)
	case kind == reflect.Bool:
		c.wireType, c.gather = "boolean", gather(reflect.Value.Bool)
	default:
		panic(fmt.Sprintf("bulk: %s.%s has the unsupported type %s", field.Schema.Name, field.Name, field.FieldType))
	}
	if field.DefaultValue != "null" {
		c.zero = ""
	}
	return c
}

func (c column) quoted() string { return `"` + c.DBName + `"` }

// read is the expression that selects the column.
func (c column) read() string {
	if c.zero != "" {
		return fmt.Sprintf("coalesce(t.%s, %s)", c.quoted(), c.zero)
	}
	return "t." + c.quoted()
}

// value is the expression that turns an element of the array parameter into the column's value.
func (c column) value() string {
	if c.zero != "" {
		return fmt.Sprintf("nullif(u.%s, %s)", c.quoted(), c.zero)
	}
	return "u." + c.quoted() + c.cast
}

func (c column) target(row reflect.Value) any {
	return row.FieldByIndex(c.index).Addr().Convert(reflect.PointerTo(c.plain)).Interface()
}

func gather[T any](get func(reflect.Value) T) func([]reflect.Value, []int) any {
	return func(rows []reflect.Value, index []int) any {
		values := make([]T, len(rows))
		for i, row := range rows {
			values[i] = get(row.FieldByIndex(index))
		}
		return values
	}
}

func as[T any](v reflect.Value) T { return *v.Addr().Interface().(*T) }

func literal(v reflect.Value) pgtype.Text {
	if v.Len() == 0 {
		return pgtype.Text{}
	}
	text, _ := v.Addr().Interface().(driver.Valuer).Value() // arrays of numbers and strings cannot fail
	return pgtype.Text{String: text.(string), Valid: true}
}

// same may take equal lists for different ones, which only costs sending them.
func same(a, b reflect.Value) bool {
	switch {
	case a.Kind() != reflect.Slice:
		return a.Equal(b)
	case a.Type() == reflect.TypeFor[[]byte]():
		return bytes.Equal(a.Bytes(), b.Bytes())
	}
	return a.Len() == b.Len() && (a.Len() == 0 || a.UnsafePointer() == b.UnsafePointer())
}
