package entities

import (
	"database/sql/driver"
	"math"
	"reflect"

	"gorm.io/gorm/schema"

	"github.com/nexus/nexus/api"
)

// A plainArray gathers a column of numbers or booleans. Sending those in binary spares printing
// and parsing them, which is most of what text costs.
type plainArray struct {
	element string
	// gather also returns the index of the first row whose value cannot be stored, or -1.
	gather func(*schema.Field, []Row) (array any, bad int)
}

// plainArrayFor returns nil for a field that must travel as text.
func plainArrayFor(field *schema.Field, columnType string) *plainArray {
	if field.Serializer != nil || field.DefaultValue == "null" || field.DataType != field.GORMDataType ||
		reflect.PointerTo(field.FieldType).Implements(reflect.TypeFor[driver.Valuer]()) {
		return nil
	}
	switch zero := reflect.Zero(field.FieldType); {
	case zero.CanInt():
		return &plainArray{"bigint", gather(reflect.Value.Int, nil)}
	case zero.CanFloat() && columnType != "numeric": // a cast to which keeps only 15 digits
		return &plainArray{"float8", gather(reflect.Value.Float, finite)}
	case zero.Kind() == reflect.Bool:
		return &plainArray{"boolean", gather(reflect.Value.Bool, nil)}
	}
	return nil
}

func gather[T any](get func(reflect.Value) T, valid func(T) bool) func(*schema.Field, []Row) (any, int) {
	return func(field *schema.Field, rows []Row) (any, int) {
		values := make([]T, len(rows))
		for i, row := range rows {
			if values[i] = get(valueOf(field, row)); valid != nil && !valid(values[i]) {
				return nil, i
			}
		}
		return values, -1
	}
}

func finite(number float64) bool { return !math.IsNaN(number) && !math.IsInf(number, 0) }

func notFinite(field *schema.Field) *api.Refusal {
	return api.Refuse(api.Code_INVALID, field.Name, "must be a finite number")
}
