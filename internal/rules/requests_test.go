package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/nexus/nexus/api"
)

func TestEveryChangeAndMoveHasARule(t *testing.T) {
	request, move := &api.Request{}, &api.Move{}
	for _, message := range []interface {
		protoreflect.ProtoMessage
		Payload() api.Payload
	}{request, move} {
		m := message.ProtoReflect()
		kinds := m.Descriptor().Oneofs().Get(0).Fields()
		for i := range kinds.Len() {
			if kinds.Get(i).Message() == nil {
				continue
			}
			if m.Mutable(kinds.Get(i)); message == move || !request.IsRead() {
				assert.NotNil(t, ruleOf(message.Payload()).decide, "%s needs a rule", kinds.Get(i).FullName())
			}
		}
	}
}
