package api

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"
)

func sampleSave(version int64) *SaveRequest {
	return &SaveRequest{Key: FirstRealmID, Host: 1, Epoch: 1, Version: version, Removed: &Removed{Items: []int64{1, FirstRealmID}, Pets: []string{"cat"}}, Data: &Data{
		State:      &State{Position: &Position{Zone: "town", X: 1}, Stats: &Stats{Values: map[string]float64{"health": 9}}},
		Currencies: map[string]int64{"gold": 5},
		Items:      []*Item{{Id: FirstRealmID + version, Definition: "sword", Count: 1}},
		Components: map[string]*Component{"quests": {Json: `{"a":[1,2]}`}},
	}}
}

func marshal(t testing.TB, message proto.Message) []byte {
	wire, err := proto.Marshal(message)
	require.NoError(t, err)
	return wire
}

func TestValuesAreCountedUpToTheirLimitExactly(t *testing.T) {
	for name, holding := range map[string]func(int) proto.Message{
		"messages": func(n int) proto.Message { return &Data{Items: make([]*Item, n)} },
		"strings":  func(n int) proto.Message { return &Removed{Pets: make([]string, n)} },
		"numbers":  func(n int) proto.Message { return &Removed{Items: make([]int64, n)} },
	} {
		values, refusal := CountValues(marshal(t, holding(MaxValues)), holding(0))
		assert.Nil(t, refusal, name)
		assert.Equal(t, MaxValues, values, name)
		_, refusal = CountValues(marshal(t, holding(MaxValues+1)), holding(0))
		assert.Equal(t, Code_TOO_LARGE, refusal.GetCode(), name)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	nested := structpb.NewNullValue()
	for range MaxNesting {
		nested = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{nested}})
	}
	_, refusal := CountValues(marshal(t, nested), nested)
	assert.ErrorContains(t, refusal.Err(), "nested")
	_, refusal = CountJSONValues(bytes.Repeat([]byte("["), MaxNesting+1))
	assert.ErrorContains(t, refusal.Err(), "nested")
}

func TestMapEntryMayNotReachPastItsEnd(t *testing.T) {
	// An entry of two bytes says that its key has two more, which are those of the next field.
	wire := []byte{2<<3 | 2, 2, 1<<3 | 2, 2, 3<<3 | 2, 0}
	require.NoError(t, new(Data).UnmarshalVT(wire), "the decoder has become strict")
	_, refusal := CountValues(wire, &Data{})
	assert.Equal(t, Code_INVALID, refusal.GetCode())
}

func TestPunctuationInsideJSONTextIsNotCounted(t *testing.T) {
	values, refusal := CountJSONValues([]byte(`{"json":"\\\"` + strings.Repeat("[,", MaxValues) + `\\","a":[1,2]}`))
	assert.Nil(t, refusal)
	assert.Equal(t, 4, values)
}

// valuesOf counts a decoded message by reflection.
func valuesOf(message protoreflect.Message) (values int) {
	for field, value := range message.Range {
		switch {
		case field.IsMap():
			for _, entry := range value.Map().Range {
				if values++; field.MapValue().Message() != nil {
					values += valuesOf(entry.Message())
				}
			}
		case field.IsList():
			for i := range value.List().Len() {
				if values++; field.Message() != nil {
					values += valuesOf(value.List().Get(i).Message())
				}
			}
		case field.Message() != nil:
			values += 1 + valuesOf(value.Message())
		}
	}
	return values
}

func FuzzNoMessageDecodesToMoreValuesThanWereCounted(f *testing.F) {
	sample := &SyncRequest{Requests: []*Request{{Request: &Request_Save{Save: sampleSave(1)}}, {Request: &Request_Load{Load: &LoadRequest{Key: 1}}}}}
	f.Add(marshal(f, sample))
	f.Add([]byte(protojson.Format(sample)))
	f.Fuzz(func(t *testing.T, input []byte) {
		var binary, text SyncRequest
		if counted, refusal := CountValues(input, &binary); refusal == nil && binary.UnmarshalVT(input) == nil {
			require.LessOrEqual(t, valuesOf(binary.ProtoReflect()), counted)
		}
		if counted, refusal := CountJSONValues(input); refusal == nil && protojson.Unmarshal(input, &text) == nil {
			require.LessOrEqual(t, valuesOf(text.ProtoReflect()), counted)
		}
	})
}

func BenchmarkCountAndDecodeASave(b *testing.B) {
	save := sampleSave(1)
	wire := marshal(b, save)
	b.Run("count", func(b *testing.B) {
		for b.Loop() {
			_, _ = CountValues(wire, save)
		}
	})
	b.Run("decode", func(b *testing.B) {
		for b.Loop() {
			_ = new(SaveRequest).UnmarshalVT(wire)
		}
	})
}
