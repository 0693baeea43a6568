package api

import (
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Two bytes on the wire can become a hundred in memory, so a message's size does not bound what
// decoding it takes. Its values are counted first: each message, list element and map entry.

// CountValues counts the values of a message in the wire format, without allocating. It refuses too
// many, too deep, and the malformed: the generated decoder would let a map entry reach past its own
// end, and so copy the rest of the message once for each entry.
func CountValues(wire []byte, of proto.Message) (values int, refusal *Refusal) {
	descriptor := of.ProtoReflect().Descriptor()
	known, ok := shapes.Load(descriptor)
	if !ok {
		known, _ = shapes.LoadOrStore(descriptor, shapeOf(descriptor, map[protoreflect.MessageDescriptor]shape{}))
	}
	refusal = known.(shape).count(wire, 1, &values)
	return values, refusal
}

// CountJSONValues is CountValues for JSON, in which every field counts too.
// Whether the text is well formed is left to its parser.
func CountJSONValues(text []byte) (values int, refusal *Refusal) {
	depth, quoted := 0, false
	for i := 0; i < len(text) && refusal == nil; i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case c == '}', c == ']':
			depth--
		case c == '{', c == '[':
			depth++
			fallthrough
		case c == ',':
			values++
			refusal = checkBulk(values, depth)
		}
	}
	return values, refusal
}

func checkBulk(values, depth int) *Refusal {
	switch {
	case values > MaxValues:
		return Refuse(Code_TOO_LARGE, "", "the message is over the limit of %d values", MaxValues)
	case depth > MaxNesting:
		return Refuse(Code_TOO_LARGE, "", "the message is nested over %d deep", MaxNesting)
	}
	return nil
}

// A shape is what counting needs of a message's fields, by their numbers.
type shape []fieldShape

type fieldShape struct {
	known, repeated bool
	wireType        protowire.Type
	message         shape
}

var shapes sync.Map

var wireTypes = map[protoreflect.Kind]protowire.Type{ // the others are varints
	protoreflect.MessageKind: protowire.BytesType, protoreflect.StringKind: protowire.BytesType, protoreflect.BytesKind: protowire.BytesType,
	protoreflect.FloatKind: protowire.Fixed32Type, protoreflect.Fixed32Kind: protowire.Fixed32Type, protoreflect.Sfixed32Kind: protowire.Fixed32Type,
	protoreflect.DoubleKind: protowire.Fixed64Type, protoreflect.Fixed64Kind: protowire.Fixed64Type, protoreflect.Sfixed64Kind: protowire.Fixed64Type,
}

func shapeOf(message protoreflect.MessageDescriptor, begun map[protoreflect.MessageDescriptor]shape) shape {
	if s, ok := begun[message]; ok {
		return s
	}
	fields, last := message.Fields(), protowire.Number(0)
	for i := range fields.Len() {
		last = max(last, fields.Get(i).Number())
	}
	s := make(shape, last+1)
	begun[message] = s
	for i := range fields.Len() {
		field := fields.Get(i)
		s[field.Number()] = fieldShape{known: true, repeated: field.IsList(), wireType: wireTypes[field.Kind()]}
		if field.Message() != nil {
			s[field.Number()].message = shapeOf(field.Message(), begun)
		}
	}
	return s
}

func (s shape) count(wire []byte, depth int, values *int) *Refusal {
	for len(wire) > 0 {
		number, wireType, tagSize := protowire.ConsumeTag(wire)
		if tagSize < 0 || wireType == protowire.StartGroupType {
			return malformed()
		}
		size := protowire.ConsumeFieldValue(number, wireType, wire[tagSize:])
		if size < 0 {
			return malformed()
		}
		if int(number) < len(s) && s[number].known {
			if refusal := s[number].count(wireType, wire[tagSize:], depth, values); refusal != nil {
				return refusal
			}
		}
		wire = wire[tagSize+size:]
	}
	return nil
}

func (f *fieldShape) count(wireType protowire.Type, wire []byte, depth int, values *int) *Refusal {
	switch {
	case wireType == f.wireType && f.message != nil:
		*values++
		if refusal := checkBulk(*values, depth+1); refusal != nil {
			return refusal
		}
		inner, _ := protowire.ConsumeBytes(wire)
		return f.message.count(inner, depth+1, values)
	case wireType == f.wireType && !f.repeated:
		return nil
	case wireType == f.wireType:
		*values++
	case wireType == protowire.BytesType && f.repeated:
		for packed, _ := protowire.ConsumeBytes(wire); len(packed) > 0 && *values <= MaxValues; *values++ {
			size := protowire.ConsumeFieldValue(0, f.wireType, packed)
			if size < 0 {
				return malformed()
			}
			packed = packed[size:]
		}
	default:
		return malformed()
	}
	return checkBulk(*values, depth)
}

func malformed() *Refusal {
	return Refuse(Code_INVALID, "", "the message is not well-formed protobuf of its type")
}
