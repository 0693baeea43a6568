package client_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/clienttest"
)

// setEveryField works by reflection, so that a part which the client does not compare is noticed.
func setEveryField(message protoreflect.Message, n int32) {
	scalar := func(field protoreflect.FieldDescriptor) protoreflect.Value {
		return protoreflect.ValueOf(map[protoreflect.Kind]any{
			protoreflect.BoolKind: true, protoreflect.Uint32Kind: uint32(n), protoreflect.Int64Kind: int64(n),
			protoreflect.DoubleKind: float64(n), protoreflect.StringKind: string('a' + n), protoreflect.BytesKind: []byte{0, byte(n)},
		}[field.Kind()])
	}
	key := protoreflect.ValueOfString("entry").MapKey()
	for i, fields := 0, message.Descriptor().Fields(); i < fields.Len(); i++ {
		switch field := fields.Get(i); {
		case field.IsMap() && field.MapValue().Message() != nil:
			setEveryField(message.Mutable(field).Map().Mutable(key).Message(), n)
		case field.IsMap():
			message.Mutable(field).Map().Set(key, scalar(field.MapValue()))
		case field.IsList():
			message.Mutable(field).List().Append(scalar(field))
		case field.Message() != nil:
			setEveryField(message.Mutable(field).Message(), n)
		default:
			message.Set(field, scalar(field))
		}
	}
}

func TestEveryFieldOfTheStateIsSavedWithoutAMark(t *testing.T) {
	g := startGame(t)
	alice := g.NewPlayer(0)
	for n := range int32(3) { // The later rounds change the same messages in place.
		setEveryField(alice.State.ProtoReflect(), n+1)
		saved(g, alice.Save())
		stored := g.Stored(alice.Key()).State
		require.True(t, alice.State.EqualVT(stored), "live %v\nstored %v", alice.State, stored)
	}

	alice.State = nil
	released(g, alice.LogOut())
	empty, again := g.NewPlayer(0).State, g.LogIn(alice.Key()).State
	require.True(t, empty.EqualVT(again), "%v", again)
}

func TestItemsAreSavedAsTheyAreMovedNestedAndUsedUp(t *testing.T) {
	g := startGame(t)
	alice := g.NewPlayer(0)
	bag, sword, arrows := stack(alice, "bag", "back", 1), stack(alice, "sword", "hand", 1), stack(alice, "arrow", "hand", 20)
	require.Empty(t, arrows.Slot(), "an item whose slot is taken lies loose")
	sword.Properties, sword.Durability, sword.Placement = "\x00\xff", 7, &api.Placement{X: 1}
	require.NoError(t, alice.Items.Move(arrows, bag, "0"))
	requireStoredAsLive(t, g, alice)

	require.Equal(t, api.Code_CONTAINER_CYCLE, api.RefusalOf(alice.Items.Move(bag, arrows, "")).GetCode())
	require.Equal(t, api.Code_SLOT_TAKEN, api.RefusalOf(alice.Items.Move(bag, nil, "hand")).GetCode())
	require.Equal(t, api.Code_NOT_YOURS, api.RefusalOf(g.NewPlayer(0).Items.Move(sword, nil, "hand")).GetCode())
	require.NoError(t, alice.Items.Swap(sword, arrows))
	sword.Placement.X++
	requireStoredAsLive(t, g, alice)

	released(g, alice.LogOut())
	alice = g.LogIn(alice.Key())
	bag = alice.Items.At(nil, "back")
	require.Equal(t, sword.ID(), alice.Items.At(bag, "0").ID())
	alice.Items.At(nil, "hand").Count = 0
	require.Equal(t, "hand", alice.Items.Create("axe", "hand").Slot())
	require.NoError(t, alice.Items.Destroy(bag))
	requireStoredAsLive(t, g, alice)
	require.Equal(t, goods{"axe": 1}, goodsOf(alice))
}

func TestContainersNestNoDeeperThanCanBeSaved(t *testing.T) {
	g := startGame(t)
	alice := g.NewPlayer(0)
	inner := alice.Items.Create("bag", "")
	for range api.MaxDepth - 1 {
		outer := alice.Items.Create("bag", "")
		require.NoError(t, alice.Items.Move(inner, outer, ""))
		inner = outer
	}
	require.Equal(t, api.Code_TOO_DEEP, api.RefusalOf(alice.Items.Move(inner, alice.Items.Create("bag", ""), "")).GetCode())
	requireStoredAsLive(t, g, alice)
}

func TestWhatIsChangedBackDuringASaveIsSavedAgain(t *testing.T) {
	g := startGame(t)
	alice := g.NewPlayer(10)
	alice.Currencies[gold], alice.State.Progress.Level, alice.State.Pets["rex"] = 99, 5, &api.Pet{}
	sword := alice.Items.Create("sword", "")
	first := alice.Save()
	g.Tick()

	alice.Currencies[gold], alice.State.Progress.Level = 10, 0
	delete(alice.State.Pets, "rex")
	require.NoError(t, alice.Items.Destroy(sword))
	second := alice.Save()
	require.Equal(t, second, alice.Save(), "saves that wait for one turn are one save")

	stored := g.Stored(alice.Key()) // It must not overtake the save that is held back.
	saved(g, first)
	saved(g, second)
	require.Equal(t, goods{gold: 10}, goodsIn(stored))
	require.Zero(t, stored.GetState().GetProgress().GetLevel())
	require.Empty(t, stored.GetState().GetPets())
}

func TestACorrectedSaveCommitsAllThatARefusedOneCarried(t *testing.T) {
	g := startGame(t)
	for name, mistake := range map[string]func(c *client.Claim) (correct func()){
		"NaN": func(c *client.Claim) func() {
			c.State.Position.X = math.NaN()
			return func() { c.State.Position.X = 1 }
		},
		"a NUL in a pet's key": func(c *client.Claim) func() {
			c.State.Pets["r\x00x"] = &api.Pet{}
			return func() { delete(c.State.Pets, "r\x00x") }
		},
		"a currency that is not UTF-8": func(c *client.Claim) func() {
			c.Currencies["\xff"] = 1
			return func() { delete(c.Currencies, "\xff") }
		},
		"a negative count": func(c *client.Claim) func() {
			item := stack(c, "debt", "", -1)
			return func() { item.Count = 0 }
		},
		"a request over the size limit": func(c *client.Claim) func() {
			c.Components["huge"] = &api.Component{Json: strings.Repeat("1", api.MaxRequestSize)}
			return func() { delete(c.Components, "huge") }
		},
	} {
		alice := g.NewPlayer(0)
		alice.Items.Create("helmet", "head")
		alice.Currencies[gold], alice.State.Progress.Xp = 5, 70
		correct := mistake(alice)
		require.Same(t, alice, clienttest.Await[client.Refused](g, alice.Save()).Claim, name)
		clienttest.Await[client.Refused](g, alice.LogOut())
		require.True(t, alice.Held(), name)
		require.Empty(t, goodsIn(g.Stored(alice.Key())), name)

		correct()
		released(g, alice.LogOut())
		stored := g.Stored(alice.Key())
		require.Equal(t, goods{gold: 5, "helmet": 1}, goodsIn(stored), name)
		require.EqualValues(t, 70, stored.State.Progress.Xp, name)
	}
}

func TestAWorldKeySavesAgainOnceTheStateItCannotHaveIsGone(t *testing.T) {
	g := startGame(t)
	world := claimed(g, g.ClaimWorld("north")).Claim
	world.State, world.Currencies[gold] = &api.State{Progress: &api.Progress{Level: 1}}, 5
	g.Refusal(world.Save(), api.Code_INVALID)
	world.State = nil
	requireStoredAsLive(t, g, world)
}

func TestAWorldKeyAutosavesItsComponentsOnItsOwnInterval(t *testing.T) {
	type weather struct{ Wind int }
	g := startGame(t)
	current := client.Component[weather]{Name: "weather", Version: 2}
	world := claimed(g, g.ClaimWorld("north")).Claim
	require.NoError(t, current.Update(world.Components, func(w *weather) { w.Wind += 3 }))
	world.Components.SetBytes("fog", 7, []byte{0, 0xff})
	world.SetSaveInterval(10 * time.Millisecond)
	require.Zero(t, clienttest.Next[client.Saved](g).Ticket)

	stored := client.Components(g.Stored(world.Key()).Components)
	value, err := current.Get(stored)
	require.NoError(t, err)
	require.Equal(t, weather{3}, value)
	fog, version, _ := stored.Bytes("fog")
	require.Equal(t, []byte{0, 0xff}, fog)
	require.EqualValues(t, 7, version)

	_, err = client.Component[weather]{Name: "weather", Version: 1}.Get(stored)
	require.ErrorContains(t, err, "version 2")
	upgraded, err := client.Component[string]{Name: "weather", Version: 3, Upgrade: func(_ uint32, old []byte) (string, error) {
		return string(old), nil
	}}.Get(stored)
	require.NoError(t, err)
	require.JSONEq(t, `{"Wind":3}`, upgraded)

	delete(world.Components, "fog")
	clienttest.Next[client.Saved](g)
	require.Equal(t, []string{"weather"}, namesIn(g.Stored(world.Key()).Components))
}

func TestAnItemMadeWithoutIdsHoldsBackItsSaveAndIsNotLost(t *testing.T) {
	g := startGame(t)
	alice, bob := g.NewPlayer(10), g.NewPlayer(0)
	g.DropIDs()
	alice.Currencies[gold] -= 4
	bag, gem := alice.Items.Create("bag", ""), alice.Items.Create("gem", "")
	require.NoError(t, alice.Items.Move(gem, bag, "0"))
	require.Zero(t, bag.ID())
	give, mail := g.Transfer(client.Give(gem, bob)), g.Transfer(client.Send(g.NewParcel(), client.Parcel{To: bob.Key()}))

	saved(g, alice.Save())
	require.Equal(t, goods{gold: 6, "bag": 1, "gem": 1}, goodsIn(g.Stored(alice.Key())))
	g.Refusal(give, api.Code_BUSY)
	g.Refusal(mail, api.Code_BUSY)
	requireStoredAsLive(t, g, alice)
}
