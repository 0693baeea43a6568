package server_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/nexus/nexus/api"
)

// fill gives every field a value of its own, so that a field which is added later is covered too.
func fill(message protoreflect.Message, n *int) {
	value := func(field protoreflect.FieldDescriptor, empty protoreflect.Value) protoreflect.Value {
		*n++
		switch field.Kind() {
		case protoreflect.MessageKind:
			fill(empty.Message(), n)
			return empty
		case protoreflect.StringKind:
			return protoreflect.ValueOf(fmt.Sprintf(`{"%d", NULL \ 'é🐉}`, *n))
		case protoreflect.BytesKind:
			return protoreflect.ValueOf([]byte{0, 0xff, byte(*n)})
		case protoreflect.BoolKind:
			return protoreflect.ValueOf(true)
		case protoreflect.DoubleKind:
			return protoreflect.ValueOf(float64(*n) / 7e300)
		case protoreflect.FloatKind:
			return protoreflect.ValueOf(float32(*n) / 7)
		case protoreflect.Uint32Kind:
			return protoreflect.ValueOf(math.MaxUint32 - uint32(*n))
		case protoreflect.Int32Kind:
			return protoreflect.ValueOf(math.MaxInt32 - int32(*n))
		}
		return protoreflect.ValueOf(math.MaxInt64 - int64(*n))
	}
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case field.IsMap():
			entries := message.Mutable(field).Map()
			for _, name := range []string{`a "b", \c`, "NULL"} {
				entries.Set(protoreflect.ValueOf(name).MapKey(), value(field.MapValue(), entries.NewValue()))
			}
		case field.IsList():
			list := message.Mutable(field).List()
			list.Append(value(field, list.NewElement()))
			list.Append(value(field, list.NewElement()))
		default:
			message.Set(field, value(field, message.NewField(field)))
		}
	}
}

func everything(seed int, bag, content int64) *api.Data {
	data := &api.Data{}
	fill(data.ProtoReflect(), &seed)
	data.Items[0].Id, data.Items[0].Parent, data.Items[1].Id, data.Items[1].Parent = bag, 0, content, bag
	data.Components[`a "b", \c`].Json = ""
	data.Components["NULL"] = &api.Component{Version: 2, Json: fmt.Sprintf(`{"z": 1e100000,  "a": %d}`, seed)}
	return data
}

func sameData(t *testing.T, want, got *api.Data) {
	t.Helper()
	slices.SortFunc(got.Items, func(a, b *api.Item) int { return cmp.Compare(a.Id, b.Id) })
	require.Equal(t, prototext.Format(withoutRevisions(want)), prototext.Format(withoutRevisions(got)))
}

// withoutRevisions leaves out what only a load sets, and a save ignores.
func withoutRevisions(data *api.Data) *api.Data {
	data = data.CloneVT()
	for _, component := range data.Components {
		component.Revision = 0
	}
	return data
}

func TestEveryFieldSurvivesCreateSaveAndMerge(t *testing.T) {
	r := newRig(t)
	bag, content := r.id(), r.id()
	alice := r.player(everything(0, bag, content))
	sameData(t, everything(0, bag, content), r.load(alice.key).Data)

	require.NoError(t, alice.save(everything(1000, bag, content)))
	sameData(t, everything(1000, bag, content), r.load(alice.key).Data)

	require.NoError(t, alice.send(api.Merge(alice.stamp(everything(2000, bag, content)), alice.stamp(nil))))
	require.NoError(t, alice.logout(nil))
	claimed := must(r.Claim(t.Context(), &api.ClaimRequest{Host: r.host, Key: alice.key}))(t)
	sameData(t, everything(2000, bag, content), claimed.Snapshot.Data)
	for name, loaded := range r.load(alice.key).Data.Components {
		assert.Equal(t, api.RevisionOf(loaded), loaded.Revision)
		assert.Zero(t, claimed.Snapshot.Data.Components[name].Revision)
	}
}

func TestSaveWritesOnlyWhatItCarries(t *testing.T) {
	r := newRig(t)
	want := everything(0, r.id(), r.id())
	alice := r.player(want)
	writers := func() int64 {
		return r.number(`SELECT sum(xmin::text::bigint) FROM (SELECT xmin FROM realm.items UNION ALL SELECT xmin FROM realm.skill_groups) AS t`)
	}
	before := writers()

	save := alice.stamp(&api.Data{
		State:      &api.State{Progress: &api.Progress{}, Navigation: &api.Navigation{MapMarker: &api.Position{}}},
		Currencies: map[string]int64{"NULL": 0},
	})
	save.Removed = &api.Removed{Pets: []string{"NULL", "absent", "bad\x00"}, Components: []string{"NULL"}, Items: []int64{r.id()}}
	require.NoError(t, alice.send(save))

	want.State.Progress, want.State.Navigation = save.Data.State.Progress, save.Data.State.Navigation
	delete(want.Currencies, "NULL")
	delete(want.State.Pets, "NULL")
	delete(want.Components, "NULL")
	sameData(t, want, r.load(alice.key).Data)
	assert.Equal(t, before, writers())
}

func TestBadValueIsRefusedByNameAndTheCharacterStillLoads(t *testing.T) {
	r := newRig(t)
	alice := r.player(having(5))
	state := func(s *api.State) *api.Data { return &api.Data{State: s} }
	component := func(json string) *api.Data {
		return &api.Data{Components: map[string]*api.Component{"quests": {Json: json}}}
	}
	for field, values := range map[string][]*api.Data{
		"data.state.background.custom_note": {
			state(&api.State{Background: &api.Background{CustomNote: "a\x00b"}}),
			state(&api.State{Background: &api.Background{CustomNote: "a\xffb"}}),
			state(&api.State{Background: &api.Background{CustomNote: strings.Repeat("a", api.MaxTextSize+1)}}),
		},
		"data.state.position.y": {
			state(&api.State{Position: &api.Position{Y: math.NaN()}}), state(&api.State{Position: &api.Position{Y: math.Inf(-1)}}),
		},
		"data.state.navigation.waypoint.x": {state(&api.State{Navigation: &api.Navigation{Waypoint: &api.Position{X: math.Inf(1)}}})},
		`data.state.look.bones["jaw"]`:     {state(&api.State{Look: &api.Look{Bones: map[string]float64{"jaw": math.NaN()}}})},
		`data.state.pets["\x00"]`:          {state(&api.State{Pets: map[string]*api.Pet{"\x00": {}}})},
		`data.components["quests"].json`:   {component(`"\u0000"`), component(`{"a":`)},
		`data.currencies["gold"]`:          {having(-1)},
		"data.items[0].count":              {having(1, r.item("sword", "", 0))},
		"data.items[0].id":                 {having(1, &api.Item{Definition: "a", Count: 1}), having(1, &api.Item{Id: 7, Definition: "a", Count: 1}), having(1, &api.Item{Id: 1 << 50, Definition: "a", Count: 1})},
		"data.items[0].placement.yaw":      {having(1, &api.Item{Id: r.id(), Definition: "a", Count: 1, Placement: &api.Placement{Yaw: float32(math.NaN())}})},
	} {
		for _, data := range values {
			refusal := api.RefusalOf(alice.save(data))
			require.NotNil(t, refusal, field)
			assert.Equal(t, field, refusal.Field)
			assert.Contains(t, []api.Code{api.Code_INVALID, api.Code_TOO_LARGE}, refusal.Code)
		}
	}
	assert.EqualValues(t, 5, r.gold(alice.key))
	require.NoError(t, alice.save(component(`"\\u0000 is only text"`)))
}

func TestRefusedSaveWritesNothingAndACorrectedOneCommitsAll(t *testing.T) {
	r := newRig(t)
	helm := r.item("helm", "head", 1)
	alice := r.player(having(5, helm))
	hat := r.item("hat", "head", 1)

	assert.Equal(t, "data.items[0].slot", refused(t, api.Code_SLOT_TAKEN, alice.save(having(9, hat))).Field)
	refused(t, api.Code_INVALID, alice.save(having(9, hat, hat)))
	assert.EqualValues(t, 5, r.gold(alice.key))

	helm.Slot = "bag"
	require.NoError(t, alice.save(having(9, hat, helm)))
	assert.EqualValues(t, 9, r.gold(alice.key))
	helm.Slot, hat.Slot = hat.Slot, helm.Slot
	require.NoError(t, alice.save(having(9, hat, helm)), "two items trade places")
	assert.Equal(t, "head", r.items(alice.key)[helm.Id].Slot)
}

func TestUnknownItemsAndOverCapStacksSurviveLoadAndSave(t *testing.T) {
	r := newRig(t)
	stack := r.item("removed-in-an-old-patch", "", math.MaxInt64)
	alice := r.player(having(1, stack))
	require.NoError(t, alice.save(r.load(alice.key).Data))
	assert.True(t, stack.EqualVT(r.items(alice.key)[stack.Id]))
}

func TestKeyCannotGrowPastItsLimitsSaveBySave(t *testing.T) {
	r := newRig(t)
	full := &api.Data{Components: map[string]*api.Component{}, Currencies: map[string]int64{}}
	for i := range api.MaxItems {
		full.Items = append(full.Items, &api.Item{Definition: "pebble", Count: 1})
		full.Components[fmt.Sprint(i%api.MaxComponents)] = &api.Component{}
		full.Currencies[fmt.Sprint(i%api.MaxCurrencies)] = 1
	}
	alice := r.player(full)
	refused(t, api.Code_TOO_MANY_ITEMS, alice.save(&api.Data{Items: []*api.Item{r.item("pebble", "", 1)}}))
	refused(t, api.Code_TOO_LARGE, alice.save(having(1)))
	another := alice.stamp(&api.Data{Components: map[string]*api.Component{"more": {}}})
	refused(t, api.Code_TOO_LARGE, alice.send(another))
	another.Removed = &api.Removed{Components: []string{"0"}}
	require.NoError(t, alice.send(another))
}

func TestAnItemHoldsALongBookAndAKeyALimitedLibrary(t *testing.T) {
	r := newRig(t)
	writer, reader := r.player(nil), r.character(nil)
	book, atlas := r.item("book", "", 1), r.item("atlas", "", 1)
	book.Properties, atlas.Properties = bytes.Repeat([]byte("ink "), api.MaxPropertiesSize/4), []byte("here be dragons")
	require.NoError(t, writer.save(having(5, book)))
	assert.Equal(t, book.Properties, r.items(writer.key)[book.Id].Properties)

	const pretend = api.MaxKeySize - api.MaxPropertiesSize
	r.exec(`UPDATE realm.keys SET data_bytes = data_bytes + ? WHERE id = ?`, pretend, writer.key)
	refused(t, api.Code_TOO_LARGE, writer.save(having(5, atlas)))
	must(r.trade([]*owner{writer}, give(book, writer.key, reader, "")))(t)
	require.NoError(t, writer.save(having(5, atlas)))
	atlas.Properties = []byte("blank")
	require.NoError(t, writer.save(having(5, atlas)))
	r.exec(`UPDATE realm.keys SET data_bytes = data_bytes - ? WHERE id = ?`, pretend, writer.key)
	assert.EqualValues(t, len("blank"), r.number(`SELECT data_bytes FROM realm.keys WHERE id = ?`, writer.key))
}

func TestAKeysSizeFollowsItsComponentsPetsUnlocksAndItems(t *testing.T) {
	z := newRig(t).zone()
	sword := z.item("sword", "", 1)
	sword.Properties = make([]byte, 1)
	sized := func(component, pet, unlock int) *api.Data {
		return &api.Data{Components: map[string]*api.Component{"a": {Data: make([]byte, component)}}, State: &api.State{
			Pets: map[string]*api.Pet{"a": {Data: make([]byte, pet)}}, Unlocks: map[string]*api.Bitset{"a": {Bits: make([]byte, unlock)}},
		}}
	}
	size := func(key int64) int64 { return z.number(`SELECT data_bytes FROM realm.keys WHERE id = ?`, key) }
	alice, bob, parcel := z.newPlayer(sized(20, 300, 4000)), z.character(nil), z.id()
	assert.EqualValues(t, 4320, size(alice.key))
	z.finish(alice.saving(sized(50, 100, 2000)), alice.saving(having(0, sword)))
	assert.EqualValues(t, 2151, size(alice.key))

	z.finish(alice.moving(&api.Move{Move: &api.Move_SendParcel{SendParcel: &api.SendParcel{Parcel: parcel, Sender: alice.key, Recipient: bob}}}, give(sword, alice.key, parcel, "")))
	assert.Equal(t, []int64{2150, 1}, []int64{size(alice.key), size(parcel)})
	put := &api.PutComponent{Key: bob, Name: "note", Component: &api.Component{Json: `{ "a":  1 }`}}
	z.finish(moving(collect(parcel, bob, nil), &api.Move{Move: &api.Move_PutComponent{PutComponent: put}}))
	assert.EqualValues(t, 1+len(put.Component.Json), size(bob))

	removal := alice.saving(nil)
	removal.GetSave().Removed = &api.Removed{Components: []string{"a"}, Pets: []string{"a"}, Unlocks: []string{"a"}}
	z.finish(removal)
	assert.Zero(t, size(alice.key))
}
