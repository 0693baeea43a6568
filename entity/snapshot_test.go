package entity_test

import (
	"iter"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/entity"
)

func TestOnlyChangedEntitiesAreWrittenAndAbsenceIsNotDeletion(t *testing.T) {
	t.Parallel()
	database := newDatabase(t)
	v := claimVault(t, open(t, configFor(database)), entity.WorldOptions{})
	v.add(&Chest{ID: 1, Gold: 5}, &Chest{ID: 2, Loot: []string{"rope"}}, &Chest{ID: 3}, &Chest{ID: 4})
	assert.Equal(t, 4, v.written())
	assert.Equal(t, 0, v.written())

	exec(t, database, `UPDATE game.chests SET label = 'untouched' WHERE id = 4`)
	v.live[1].Gold, v.live[2].Loot[0] = 0, "lamp"
	delete(v.live, 3)
	assert.Equal(t, 2, v.written())
	assert.Equal(t, []*Chest{{ID: 1}, {ID: 2, Loot: []string{"lamp"}}, {ID: 3}, {ID: 4, Label: "untouched"}}, all(t, v.chests))
}

func TestASnapshotHoldsWhatWasCapturedWhateverTheLoopDoesNext(t *testing.T) {
	t.Parallel()
	v := newVault(t)
	v.add(&Chest{ID: 1, Loot: []string{"rope"}})
	done := false
	require.NoError(t, v.Save(func(entity.Saved) { done = true }))
	v.live[1].Loot[0] = "lamp"
	pollUntil(t, v.World, func() bool { return done })
	assert.Equal(t, []string{"rope"}, all(t, v.chests)[0].Loot)
}

func TestARefusedSnapshotWritesNothingAndTheNextCarriesItsChanges(t *testing.T) {
	t.Parallel()
	v := newVault(t)
	const chests = 10_000 // more than one statement's worth
	for id := range int64(chests) {
		v.add(&Chest{ID: id + 1})
	}
	v.live[chests].Gold = -1
	require.ErrorContains(t, save(t, v.World).Err, "chests_gold_check")
	assert.Empty(t, all(t, v.chests))
	v.live[chests].Gold = 1
	assert.Equal(t, chests, v.written())
	assert.Len(t, all(t, v.chests), chests)
}

func TestABadCloneOrSourceIsRejected(t *testing.T) {
	t.Parallel()
	v := newVault(t)
	v.add(&Chest{ID: 1, Loot: []string{"rope"}})
	for reason, clone := range map[string]func(*Chest) *Chest{
		"the live value":  func(c *Chest) *Chest { return c },
		"not nil":         func(*Chest) *Chest { return nil },
		"another id":      func(*Chest) *Chest { return &Chest{} },
		"leaves out Loot": func(c *Chest) *Chest { return &Chest{ID: c.ID} },
		"shares Loot":     func(c *Chest) *Chest { return new(*c) },
	} {
		v.clone = clone
		requireRefused(t, save(t, v.World).Err, api.Code_INVALID, reason)
	}
	v.clone = (*Chest).clone
	for reason, chest := range map[string]*Chest{"zero id": {}, "yielded nil": nil, "occurs twice": {ID: 1}} {
		v.live[2] = chest
		requireRefused(t, save(t, v.World).Err, api.Code_INVALID, reason)
	}
	assert.Empty(t, all(t, v.chests))

	delete(v.live, 2)
	v.written()
	v.live[2] = v.live[1].clone()
	requireRefused(t, save(t, v.World).Err, api.Code_INVALID, "occurs twice")
}

func TestACloneThatSharesUnexportedMemoryIsRejected(t *testing.T) {
	t.Parallel()
	store := newStore(t)
	world, err := store.ClaimWorld(t.Context(), "atlas", entity.WorldOptions{})
	require.NoError(t, err)
	live := &Map{ID: 1}
	live.Explored.SetBit(&live.Explored, 100, 1)
	_, err = entity.Track(world, tableOf[Map](t, store),
		func() iter.Seq[*Map] { return slices.Values([]*Map{live}) }, func(m *Map) *Map { return new(*m) })
	require.NoError(t, err)
	requireRefused(t, save(t, world).Err, api.Code_INVALID, "shares Explored")
}

func TestWhatASnapshotCannotKeepSafeCannotBeTracked(t *testing.T) {
	t.Parallel()
	store := newStore(t)
	v := claimVault(t, store, entity.WorldOptions{})
	assert.ErrorContains(t, trackNothing[Chest](t, store, v.World), "tracked already")
	assert.ErrorContains(t, trackNothing[Deed](t, store, v.World), "version field")
	assert.ErrorContains(t, trackNothing[Badge](t, store, v.World), "realm side")
	v.written()
	assert.ErrorContains(t, trackNothing[Curio](t, store, v.World), "begun to save")
}

func trackNothing[T any](t *testing.T, store *entity.Store, world *entity.World) error {
	_, err := entity.Track(world, tableOf[T](t, store), func() iter.Seq[*T] { return func(func(*T) bool) {} }, func(v *T) *T { return new(*v) })
	return err
}

func TestAWorldSavesOnItsInterval(t *testing.T) {
	t.Parallel()
	written := 0
	v := claimVault(t, newStore(t), entity.WorldOptions{
		SaveInterval: 5 * time.Millisecond, Autosaved: func(saved entity.Saved) { written += saved.Written },
	})
	for id := range 2 {
		v.add(&Chest{ID: int64(id + 1)})
		pollUntil(t, v.World, func() bool { return written == id+1 })
	}
	assert.Len(t, all(t, v.chests), 2)
}

func TestClosingTheStoreMakesAFinalSaveAndFreesTheKey(t *testing.T) {
	t.Parallel()
	c := configFor(newDatabase(t))
	store := open(t, c)
	v := claimVault(t, store, entity.WorldOptions{})
	v.add(&Chest{ID: 1, Gold: 1})
	require.NoError(t, v.Save(nil))
	v.deposit(10)
	v.live[1].Label = "last"
	require.NoError(t, store.Close(t.Context()))
	require.ErrorIs(t, v.Save(nil), entity.ErrClosed)

	v = claimVault(t, open(t, c), entity.WorldOptions{})
	assert.Equal(t, map[int64]*Chest{1: {ID: 1, Label: "last", Gold: 11}}, v.live)
	assert.Equal(t, 0, v.written(), "what was loaded is not dirty")
}

func TestAFinalSaveThatFailsNamesItsWorld(t *testing.T) {
	t.Parallel()
	store := newStore(t)
	claimVault(t, store, entity.WorldOptions{}).add(&Chest{ID: 1, Gold: -1})
	require.ErrorContains(t, store.Close(t.Context()), `the world "vault" is unsaved`)
}

func TestAChangeToAnyKindOfFieldIsNoticed(t *testing.T) {
	t.Parallel()
	store := newStore(t)
	world, err := store.ClaimWorld(t.Context(), "museum", entity.WorldOptions{})
	require.NoError(t, err)
	live := &Curio{Mood: "calm", Nick: new("a"), Blob: []byte{1}, Tags: []string{"a"}, Stats: map[string]int{"luck": 1}}
	live.ID = 1
	shallow := ""
	_, err = entity.Track(world, tableOf[Curio](t, store), func() iter.Seq[*Curio] { return slices.Values([]*Curio{live}) }, func(c *Curio) *Curio {
		copied := *c
		copied.Blob, copied.Tags = slices.Clone(c.Blob), slices.Clone(c.Tags)
		if shallow != "Nick" {
			copied.Nick = new(*c.Nick)
		}
		if shallow != "Stats" {
			copied.Stats = maps.Clone(c.Stats)
		}
		return &copied
	})
	require.NoError(t, err)
	for _, shallow = range []string{"Nick", "Stats"} {
		requireRefused(t, save(t, world).Err, api.Code_INVALID, "shares "+shallow)
	}
	shallow = ""
	for i, change := range []func(){
		func() {}, func() { live.Spot.Y++ }, func() { *live.Nick = "b" }, func() { live.Blob[0]++ },
		func() { live.Tags[0] = "b" }, func() { live.Stats["luck"]++ }, func() { live.Maker.Valid = true },
	} {
		change()
		assert.Equal(t, 1, save(t, world).Written, i)
		assert.Equal(t, 0, save(t, world).Written, "neither UpdatedAt nor anything else has changed since")
	}
}
