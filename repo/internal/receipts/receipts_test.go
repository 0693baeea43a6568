package receipts

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
)

func TestAReceiptOfThisReleaseOrOfTheFirstGivesItsAnswer(t *testing.T) {
	taken := &api.Refusal{Code: api.Code_NAME_TAKEN, Message: "taken"}
	claimed := &api.Answer{Key: 7, Epoch: 2}
	v010 := func(message proto.Message, first ...byte) []byte {
		stored, err := proto.MarshalOptions{}.MarshalAppend(first, message)
		require.NoError(t, err)
		return stored
	}
	now := func(answer Message, refusal *api.Refusal) []byte {
		stored, err := encode(answer, refusal)
		require.NoError(t, err)
		return stored
	}
	for name, c := range map[string]struct {
		stored  []byte
		answer  Message
		refusal *api.Refusal
	}{
		"an answer":                  {now(claimed, nil), claimed, nil},
		"an empty answer":            {now(&api.Answer{}, nil), &api.Answer{}, nil},
		"a refusal":                  {now(claimed, taken), &api.Answer{}, taken},
		"v0.1.0, queued":             {v010(claimed), claimed, nil},
		"v0.1.0, queued and empty":   {nil, &api.Answer{}, nil},
		"v0.1.0, queued and refused": {v010(&api.Answer{Refusal: taken}), &api.Answer{Refusal: taken}, nil},
		"v0.1.0, direct":             {v010(&api.Account{Id: 7}, 0), &api.Account{Id: 7}, nil},
		"v0.1.0, direct and refused": {v010(taken, 1), &api.Account{}, taken},
	} {
		answer := c.answer.ProtoReflect().New().Interface().(Message)
		refusal, err := Decode(c.stored, answer)
		require.NoError(t, err, name)
		assert.True(t, proto.Equal(c.answer, answer), "%s: %v", name, answer)
		assert.True(t, proto.Equal(c.refusal, refusal), "%s: %v", name, refusal)
	}
}
