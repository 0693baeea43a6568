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

// A field knows how one field of a model is sent and read.
type field struct {
	Column
	schema *schema.Field
	index  []int
	read   string       // the expression that selects it
	plain  reflect.Type // what pgx scans without reflection
	gather Gather
}

func newField(f *schema.Field) field {
	name := `"` + f.DBName + `"`
	c := field{
		Column: Column{Name: name, Value: "u." + name, Key: f.PrimaryKey},
		schema: f, index: f.StructField.Index, read: "t." + name, plain: f.FieldType,
	}
	zero := "0" // the literal that NULL stands for, under the tag default:null
	switch kind := f.FieldType.Kind(); {
	case f.FieldType == reflect.TypeFor[time.Time]():
		c.Element, c.gather = "timestamptz", gather(as[time.Time])
	case f.FieldType == reflect.TypeFor[*time.Time]():
		c.Element, c.gather = "timestamptz", gather(func(v reflect.Value) pgtype.Timestamptz {
			if v.IsNil() {
				return pgtype.Timestamptz{}
			}
			return pgtype.Timestamptz{Time: *as[*time.Time](v), Valid: true}
		})
	case f.FieldType == reflect.TypeFor[uuid.UUID]():
		c.Element, c.plain = "uuid", reflect.TypeFor[[16]byte]()
		c.gather = gather(func(v reflect.Value) pgtype.UUID { return pgtype.UUID{Bytes: as[uuid.UUID](v), Valid: true} })
	case f.FieldType == reflect.TypeFor[[]byte]():
		c.Element, c.gather = "bytea", gather(reflect.Value.Bytes)
	case kind == reflect.Slice:
		// PostgreSQL has no ragged arrays, so each row's array travels as a literal.
		c.Element, c.Value, c.gather = "text", c.Value+"::"+string(f.DataType), gather(literal)
		c.plain = reflect.SliceOf(f.FieldType.Elem())
	case kind == reflect.String:
		c.Element, zero, c.plain, c.gather = "text", "''", reflect.TypeFor[string](), gather(reflect.Value.String)
	case kind == reflect.Uint32:
		c.Element, c.gather = "bigint", gather(func(v reflect.Value) int64 { return int64(v.Uint()) })
	default:
		if c.Element, c.gather = Binary(f.FieldType); c.gather == nil {
			panic(fmt.Sprintf("bulk: %s.%s has the unsupported type %s", f.Schema.Name, f.Name, f.FieldType))
		}
	}
	if kind := f.FieldType.Kind(); f.DefaultValue == "null" && (kind == reflect.String || kind == reflect.Int32 || kind == reflect.Int64) {
		c.read, c.Value = fmt.Sprintf("coalesce(%s, %s)", c.read, zero), fmt.Sprintf("nullif(%s, %s)", c.Value, zero)
	}
	return c
}

func (c field) target(row reflect.Value) any {
	return row.FieldByIndex(c.index).Addr().Convert(reflect.PointerTo(c.plain)).Interface()
}

func as[T any](v reflect.Value) T { return *v.Addr().Interface().(*T) }

func literal(v reflect.Value) pgtype.Text {
	if v.Len() == 0 {
		return pgtype.Text{}
	}
	text, _ := v.Addr().Interface().(driver.Valuer).Value() // arrays of numbers and strings cannot fail
	return pgtype.Text{String: text.(string), Valid: true}
}

// same compares lists by address. So it may call equal ones different, which only costs sending them.
func same(a, b reflect.Value) bool {
	switch {
	case a.Kind() != reflect.Slice:
		return a.Equal(b)
	case a.Type() == reflect.TypeFor[[]byte]():
		return bytes.Equal(a.Bytes(), b.Bytes())
	}
	return a.Len() == b.Len() && (a.Len() == 0 || a.UnsafePointer() == b.UnsafePointer())
}
