package entity_test

import (
	"database/sql"
	"encoding/json"
	"math"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/entity"
)

func TestEveryKindOfFieldComesBackAsItWasWritten(t *testing.T) {
	t.Parallel()
	curios := tableOf[Curio](t, newStore(t))
	full := &Curio{
		Spot: Spot{0.1, -math.MaxFloat32}, Order: -3, Huge: math.MaxInt64, Shiny: true, Weight: math.SmallestNonzeroFloat64,
		Code: "a?$", Mood: "angry", Nick: new(`NULL "{\,}' 🐉`), Maker: sql.NullInt64{Int64: 1<<53 + 1, Valid: true},
		Blob: []byte{0, 255, '\\'}, Doc: json.RawMessage(`{"a": [1]}`), Serial: uuid.New(), Tags: []string{`a,"b`, ""},
		Stats: map[string]int{"luck": 7}, Packed: Spot{1, 2}, Cooling: time.Hour,
	}
	empty := &Curio{Code: "xyz", Mood: "calm"} // false is written, though the column's default is true
	require.NoError(t, curios.Upsert(t.Context(), full, empty))
	full.Double = -6

	for _, written := range []*Curio{full, empty} {
		read, err := curios.Get(t.Context(), int64(written.ID))
		require.NoError(t, err)
		assert.WithinDuration(t, time.Now(), read.CreatedAt, time.Minute)
		assert.True(t, read.UpdatedAt.Equal(written.UpdatedAt))
		read.Model = written.Model
		assert.Equal(t, written, read)
	}
}

func TestABadValueIsRefusedByNameAndNothingIsWritten(t *testing.T) {
	t.Parallel()
	curios := tableOf[Curio](t, newStore(t))
	for field, spoil := range map[string]func(*Curio){
		"Curio[9].Weight": func(c *Curio) { c.Weight = math.NaN() },
		"Curio[9].X":      func(c *Curio) { c.Spot.X = float32(math.Inf(1)) },
		"Curio[9].Nick":   func(c *Curio) { c.Nick = new("a\x00") },
		"Curio[9].Code":   func(c *Curio) { c.Code = "\xff" },
		"Curio[9].Huge":   func(c *Curio) { c.Huge = math.MaxUint64 },
	} {
		bad := &Curio{Mood: "calm"}
		bad.ID = 9
		spoil(bad)
		requireRefused(t, curios.Upsert(t.Context(), &Curio{Mood: "calm"}, bad), api.Code_INVALID, field)
	}
	assert.Error(t, curios.Upsert(t.Context(), &Curio{Mood: "calm", Code: "too long"}), "it must not be cut short")
	requireRefused(t, curios.Upsert(t.Context(), nil), api.Code_INVALID, "values[0]")
	assert.Empty(t, all(t, curios))
}

func TestTheLastWriterWinsAndResultsAreDetached(t *testing.T) {
	t.Parallel()
	ctx, store := t.Context(), newStore(t)
	chests := tableOf[Chest](t, store)
	require.NoError(t, chests.Upsert(ctx, &Chest{ID: 7, Label: "oak", Gold: 50}))
	require.NoError(t, chests.Upsert(ctx, &Chest{ID: 7, Label: "elm"}))
	all(t, chests)[0].Gold = 99
	assert.Equal(t, []*Chest{{ID: 7, Label: "elm"}}, all(t, chests))
	requireRefused(t, chests.Upsert(ctx, &Chest{ID: 7}, &Chest{ID: 7}), api.Code_INVALID, "Chest[7]: occurs twice")

	require.NoError(t, chests.Delete(ctx))
	assert.Len(t, all(t, chests), 1)
	_, err := chests.Get(ctx, 0)
	requireRefused(t, err, api.Code_NOT_FOUND, "no Chest 0")
	require.NoError(t, chests.Delete(ctx, 7, 8))
	assert.Empty(t, all(t, chests))

	_, err = entity.TableOf[Loose](store)
	assert.ErrorContains(t, err, "not among any module's Models")
}

func TestAQueryComesInPages(t *testing.T) {
	t.Parallel()
	chests := tableOf[Chest](t, newStore(t))
	for gold := range int64(7) {
		require.NoError(t, chests.Upsert(t.Context(), &Chest{Gold: gold}))
	}
	var pages [][]int64
	for cursor := ""; len(pages) == 0 || cursor != ""; {
		page, err := chests.Query(t.Context(), entity.Where("gold < ?\nOR\tgold IN ?", 2, []int{4, 5, 6}), cursor, 2)
		require.NoError(t, err)
		var golds []int64
		for _, chest := range page.Rows {
			golds = append(golds, chest.Gold)
		}
		pages, cursor = append(pages, golds), page.Next
		require.Less(t, len(pages), 4)
	}
	assert.Equal(t, [][]int64{{0, 1}, {4, 5}, {6}}, pages)
	_, err := chests.Query(t.Context(), entity.Filter{}, "", 1001)
	requireRefused(t, err, api.Code_INVALID, "limit")
}

func TestAZeroIDAlwaysInsertsAndPassesStoredIDsBy(t *testing.T) {
	t.Parallel()
	ctx, store := t.Context(), newStore(t)
	chests := tableOf[Chest](t, store)
	require.NoError(t, chests.Upsert(ctx, &Chest{ID: 1}, &Chest{ID: 2}, &Chest{ID: 4}))
	reserved, err := chests.ReserveIDs(ctx, 2)
	require.NoError(t, err)
	assert.Equal(t, []int64{3, 5}, reserved)

	// The sequence cannot see 7 and 8, which are not committed when it is asked.
	fresh := &Chest{Label: "new"}
	require.NoError(t, chests.Upsert(ctx, &Chest{ID: 7}, &Chest{ID: 8}, fresh))
	assert.EqualValues(t, 9, fresh.ID)
	assert.Len(t, all(t, chests), 6)

	var writers errgroup.Group
	for range 16 {
		writers.Go(func() error { return chests.Upsert(ctx, &Chest{}) })
	}
	require.NoError(t, writers.Wait())
	assert.Len(t, all(t, chests), 22)
	_, err = chests.ReserveIDs(ctx, 0)
	requireRefused(t, err, api.Code_INVALID, "count")
}

func TestAFailedInsertGivesBackItsZeroID(t *testing.T) {
	t.Parallel()
	chests := tableOf[Chest](t, newStore(t))
	good, bad := &Chest{}, &Chest{Gold: -1}
	require.Error(t, chests.Upsert(t.Context(), good, bad))
	assert.Zero(t, good.ID)
	assert.Zero(t, bad.ID)
	requireRefused(t, chests.Upsert(t.Context(), good, good), api.Code_INVALID, "occurs twice")
	assert.Empty(t, all(t, chests))
}

func TestAVersionFieldRefusesAStaleWrite(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	deeds := tableOf[Deed](t, newStore(t))
	deed := &Deed{Holder: "crown"}
	require.NoError(t, deeds.Upsert(ctx, deed))
	stale := *deed
	deed.Holder = "abbey"
	require.NoError(t, deeds.Upsert(ctx, deed))

	requireRefused(t, deeds.Upsert(ctx, &stale), api.Code_VERSION_CONFLICT, "Deed[1]")
	requireRefused(t, deeds.Upsert(ctx, &Deed{ID: 1}), api.Code_VERSION_CONFLICT, "Deed[1]")
	assert.EqualValues(t, 1, stale.Version)
	assert.Equal(t, []*Deed{{1, "abbey", 2}}, all(t, deeds))
	assert.EqualValues(t, 2, deed.Version)

	require.NoError(t, deeds.Delete(ctx, 1))
	requireRefused(t, deeds.Upsert(ctx, deed), api.Code_VERSION_CONFLICT, "deleted")
}

func TestAStaleWriteDoesNotUndoASoftDelete(t *testing.T) {
	t.Parallel()
	pacts := tableOf[Pact](t, newStore(t))
	broken, kept := &Pact{}, &Pact{}
	require.NoError(t, pacts.Upsert(t.Context(), broken, kept))
	require.NoError(t, pacts.Delete(t.Context(), broken.ID))
	requireRefused(t, pacts.Upsert(t.Context(), broken), api.Code_VERSION_CONFLICT, "deleted")
	require.NoError(t, pacts.Upsert(t.Context(), kept))
	assert.Len(t, all(t, pacts), 1)
}

func TestANilSliceOrMapIsStoredEmptyInAColumnThatTakesNoNull(t *testing.T) {
	t.Parallel()
	pacts := tableOf[Pact](t, newStore(t))
	require.NoError(t, pacts.Upsert(t.Context(), &Pact{}))
	assert.Equal(t, []*Pact{{ID: 1, Version: 1, Seal: []byte{}, Signers: []string{}}}, all(t, pacts))
}
