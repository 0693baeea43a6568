package api

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// eachKind gives a message each member of its oneof in turn, empty.
func eachKind(message proto.Message, check func(name protoreflect.Name)) {
	m := message.ProtoReflect()
	fields := m.Descriptor().Oneofs().Get(0).Fields()
	for i := range fields.Len() {
		if field := fields.Get(i); field.Message() != nil {
			m.Mutable(field)
			check(field.Name())
		}
	}
}

func TestEveryRequestAndMoveIsDescribed(t *testing.T) {
	request, move := &Request{}, &Move{}
	eachKind(request, func(name protoreflect.Name) {
		require.NotNil(t, request.Payload(), "the request %s needs the methods of Payload", name)
		assert.True(t, proto.Equal(request, NewRequest(request.Payload())))
	})
	eachKind(move, func(name protoreflect.Name) {
		require.NotNil(t, move.Payload(), "the move %s needs the methods of Payload", name)
		assert.Contains(t, move.validate().GetField(), name)
	})
}

func TestEveryMapAndPartIsDescribed(t *testing.T) {
	filled := &State{}
	filled.Fill()
	fields := filled.ProtoReflect().Descriptor().Fields()
	for i := range fields.Len() {
		assert.True(t, fields.Get(i).IsMap() || filled.ProtoReflect().Has(fields.Get(i)), "%s is not among the parts", fields.Get(i).Name())
	}

	var wanted, described []string
	for prefix, message := range map[string]proto.Message{"": &Data{}, "state.": &State{}} {
		fields := message.ProtoReflect().Descriptor().Fields()
		for i := range fields.Len() {
			if field := fields.Get(i); field.IsMap() && field.MapValue().Message() != nil {
				wanted = append(wanted, prefix+string(field.Name()))
			}
		}
	}
	for _, m := range Maps {
		described = append(described, m.Field())
	}
	assert.ElementsMatch(t, wanted, described)
}
