package entities

import (
	"bytes"
	"reflect"
	"time"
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

// Shared names a field through which a change to one row would also change the other, or returns "".
func (m *Model) Shared(a, b Row) string {
	for _, field := range m.deep {
		if shares(valueOf(field, a), valueOf(field, b)) {
			return field.BindName()
		}
	}
	return ""
}

// Dropped names a field that holds something in a row and nothing in its copy, or returns "".
func (m *Model) Dropped(original, copied Row) string {
	for _, field := range m.written {
		if isEmpty(valueOf(field, copied)) && !isEmpty(valueOf(field, original)) {
			return field.BindName()
		}
	}
	return ""
}

// isEmpty is IsZero, except that a copy may well turn an empty slice or map into nil.
func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Slice, reflect.Map:
		return v.Len() == 0
	case reflect.Struct:
		for _, field := range v.Fields() {
			if !isEmpty(field) {
				return false
			}
		}
		return true
	}
	return v.IsZero()
}

// shares ignores unexported pointers, which is how immutable types such as time.Time are built.
func shares(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		return false
	}
	switch a.Kind() {
	case reflect.Interface:
		return a.CanInterface() && shares(a.Elem(), b.Elem())
	case reflect.Pointer:
		return a.CanInterface() && !a.IsNil() && (a.Type().Elem().Size() > 0 && a.Pointer() == b.Pointer() || shares(a.Elem(), b.Elem()))
	case reflect.Struct:
		for i := range a.NumField() {
			if shares(a.Field(i), b.Field(i)) {
				return true
			}
		}
	case reflect.Slice:
		return b.Len() > 0 && a.Pointer() == b.Pointer() || elementsShare(a, b)
	case reflect.Array:
		return elementsShare(a, b)
	case reflect.Map:
		return !a.IsNil() && a.Pointer() == b.Pointer() || entriesShare(a, b)
	}
	return false
}

func elementsShare(a, b reflect.Value) bool {
	if holdsReferences(a.Type().Elem()) {
		for i := range min(a.Len(), b.Len()) {
			if shares(a.Index(i), b.Index(i)) {
				return true
			}
		}
	}
	return false
}

func entriesShare(a, b reflect.Value) bool {
	if holdsReferences(a.Type().Elem()) {
		for key, value := range a.Seq2() {
			if shares(value, b.MapIndex(key)) {
				return true
			}
		}
	}
	return false
}

// holdsReferences reports whether assigning a value of this type leaves something mutable shared.
func holdsReferences(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Func, reflect.Chan:
		return true
	case reflect.Array:
		return holdsReferences(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if t != reflect.TypeFor[time.Time]() && holdsReferences(field.Type) {
				return true
			}
		}
	}
	return false
}
