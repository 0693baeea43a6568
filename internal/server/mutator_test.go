package server_test

import (
	"math"
	"math/rand/v2"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// A mutator gives about one field in ten an awkward value, or another thing's id.
type mutator struct {
	*rand.Rand
	ids []int64
}

func (m mutator) mutate(message protoreflect.Message) {
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		switch value := message.Get(field); {
		case !message.Has(field):
		case m.IntN(40) == 0:
			message.Clear(field)
		case field.IsMap():
			for key, entry := range value.Map().Range {
				value.Map().Set(key, m.vary(entry))
			}
		case field.IsList():
			list := value.List()
			if m.IntN(10) == 0 {
				list.Append(list.Get(0))
			}
			for j := range list.Len() {
				list.Set(j, m.vary(list.Get(j)))
			}
		default:
			message.Set(field, m.vary(value))
		}
	}
}

func (m mutator) vary(value protoreflect.Value) protoreflect.Value {
	if inner, ok := value.Interface().(protoreflect.Message); ok {
		m.mutate(inner)
		return value
	}
	if m.IntN(8) != 0 {
		return value
	}
	switch value.Interface().(type) {
	case int64:
		return oneOf(m, append([]int64{0, -1, 1, 1 << 31, 1 << 62, math.MaxInt64, math.MinInt64}, m.ids...)...)
	case int32:
		return oneOf[int32](m, 0, -1, math.MaxInt32, math.MinInt32)
	case protoreflect.EnumNumber:
		return oneOf[protoreflect.EnumNumber](m, -1, 0, 3, 99)
	case []byte:
		return oneOf(m, []byte{}, make([]byte, 100_000))
	case uint32:
		return oneOf[uint32](m, 0, math.MaxUint32)
	case float32:
		return oneOf(m, float32(math.NaN()), math.MaxFloat32, math.SmallestNonzeroFloat32)
	case float64:
		return oneOf(m, math.Inf(1), math.MaxFloat64, math.SmallestNonzeroFloat64)
	case string:
		return oneOf(m, "", "\x00", "\xff", "NULL", `{"\,'?@a$1`, "gold", "id:-1", "1:%", strings.Repeat("é", 64), strings.Repeat("é", 5000))
	}
	return value
}

func oneOf[T any](m mutator, values ...T) protoreflect.Value {
	return protoreflect.ValueOf(values[m.IntN(len(values))])
}
