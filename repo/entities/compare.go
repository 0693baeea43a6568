package entities

import (
	"bytes"
	"reflect"
)

// Same reports whether two rows hold the same in every column that is written.
func (m *Model) Same(a, b Row) bool {
	for _, field := range m.flat {
		if !valueOf(field, a).Equal(valueOf(field, b)) {
			return false
		}
	}
	for _, field := range m.deep {
		if !deeplySame(valueOf(field, a), valueOf(field, b)) {
			return false
		}
	}
	return true
}

func deeplySame(a, b reflect.Value) bool {
	if a.Kind() == reflect.Slice && a.Type().Elem().Kind() == reflect.Uint8 { // common, and far quicker
		return a.IsNil() == b.IsNil() && bytes.Equal(a.Bytes(), b.Bytes())
	}
	return reflect.DeepEqual(a.Addr().Interface(), b.Addr().Interface())
}
