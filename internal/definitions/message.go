package definitions

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/nexus/nexus/api"
)

// fill sets a message's fields from an object, leaving out those named in skip. It is used instead of
// protojson because a fault needs its line, and a designer writes neither base64 nor quotes around slot 3.
func fill(message protoreflect.Message, v value, path string, skip ...string) *Fault {
	if bitset, ok := message.Interface().(*api.Bitset); ok {
		return fillBitset(bitset, v, path)
	}
	if v.shape != object {
		return faultAt(v.line, "%s must be an object, with some of %s", path, fieldNames(message, skip))
	}
	seen := map[string]bool{}
	for _, f := range v.fields {
		name, inner := withoutWordBreaks(f.name), strings.TrimPrefix(path+"."+f.name, ".")
		if seen[name] {
			return faultAt(f.line, "%s is given twice", inner)
		}
		if seen[name] = true; f.shape == blank || slices.Contains(skip, name) {
			continue
		}
		target := fieldNamed(message, name)
		if target == nil {
			return faultAt(f.line, "%.100s is not a field: choose from %s", inner, fieldNames(message, skip))
		}
		if fault := fillField(message, target, f.value, inner); fault != nil {
			return fault
		}
	}
	return nil
}

func fillField(message protoreflect.Message, target protoreflect.FieldDescriptor, v value, path string) *Fault {
	switch {
	case target.IsMap():
		if v.shape != object {
			return faultAt(v.line, "%s must be an object of values by name", path)
		}
		entries := message.Mutable(target).Map()
		for _, f := range v.fields {
			if f.shape == blank {
				continue
			}
			entry, fault := convert(target.MapValue(), entries.NewValue(), f.value, path+"."+f.name)
			if fault != nil {
				return fault
			}
			entries.Set(protoreflect.ValueOfString(f.name).MapKey(), entry)
		}
	case target.IsList():
		elements := message.Mutable(target).List()
		for _, item := range v.elements() {
			element, fault := convert(target, elements.NewElement(), item, path)
			if fault != nil {
				return fault
			}
			elements.Append(element)
		}
	default:
		single, fault := convert(target, message.NewField(target), v, path)
		if fault != nil {
			return fault
		}
		message.Set(target, single)
	}
	return nil
}

// convert reads one value as the type that zero has.
func convert(target protoreflect.FieldDescriptor, zero protoreflect.Value, v value, path string) (protoreflect.Value, *Fault) {
	if target.Message() != nil {
		return zero, fill(zero.Message(), v, path)
	}
	text, blob := v.text, target.Kind() == protoreflect.BytesKind
	if v.shape == list || v.shape == object {
		if !blob && target.Name() != "json" {
			return zero, faultAt(v.line, "%s must be a single value", path)
		}
		text, _ = v.json() // the whole row has passed this
	}
	numeral := text
	if read, ok := v.typed.(json.Number); ok {
		numeral = string(read)
	}
	var converted any
	ok, want := true, "a whole number within the range of "+target.Kind().String()
	switch zero.Interface().(type) {
	case string:
		converted = text
	case []byte:
		converted = []byte(text)
	case bool:
		want = "true or false"
		converted, ok = boolean(text)
	case int32:
		converted, ok = parse[int32](numeral)
	case uint32:
		converted, ok = parse[uint32](numeral)
	case int64:
		converted, ok = parse[int64](numeral)
	case float32:
		want = "a number"
		converted, ok = parse[float32](numeral)
	default:
		want = "a number"
		converted, ok = parse[float64](numeral)
	}
	if !ok {
		return zero, faultAt(v.line, "%s must be %s, not %.40q", path, want, text)
	}
	return protoreflect.ValueOf(converted), nil
}

func parse[N int32 | uint32 | int64 | float32 | float64](numeral string) (n N, ok bool) {
	read, ok := number(numeral)
	ok = ok && json.Unmarshal([]byte(read), &n) == nil
	return n, ok
}

// fillBitset takes the numbers of the bits that are set.
func fillBitset(bitset *api.Bitset, v value, path string) *Fault {
	for _, item := range v.elements() {
		if item.shape == blank {
			continue
		}
		bit, err := strconv.Atoi(fmt.Sprint(item.typed))
		if err != nil || bit < 0 || bit >= 8*api.MaxBlobSize {
			return faultAt(item.line, "%s must list bit numbers from 0 to %d", path, 8*api.MaxBlobSize-1)
		}
		bitset.Bits = append(bitset.Bits, make([]byte, max(0, bit/8+1-len(bitset.Bits)))...)
		bitset.Bits[bit/8] |= 1 << (bit % 8)
	}
	return nil
}

var wordBreaks = strings.NewReplacer("_", "", " ", "")

// withoutWordBreaks makes skill_groups, skillGroups and Skill Groups one name.
func withoutWordBreaks(name string) string { return wordBreaks.Replace(fold(name)) }

func fieldNamed(message protoreflect.Message, name string) protoreflect.FieldDescriptor {
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		if withoutWordBreaks(string(fields.Get(i).Name())) == name {
			return fields.Get(i)
		}
	}
	return nil
}

func fieldNames(message protoreflect.Message, more []string) string {
	names, fields := slices.Clone(more), message.Descriptor().Fields()
	for i := range fields.Len() {
		names = append(names, string(fields.Get(i).Name()))
	}
	if _, isItem := message.Interface().(*api.Item); isItem {
		names = slices.DeleteFunc(names, func(name string) bool { return name == "id" || name == "parent" })
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}
