package content_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/definitions"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	model "github.com/nexus/nexus/models/content"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/content"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func setOf(t testing.TB, name, text string) *model.Set {
	set, err := definitions.Read(fstest.MapFS{name: {Data: []byte(text)}}, definitions.Options{})
	require.NoError(t, err)
	return set
}

func load(t testing.TB, db *repo.DB, set *model.Set) (report *content.Report) {
	assert.NoError(t, db.Transact(t.Context(), func(tx repo.Tx) (err error) {
		report, err = content.Load(tx, set, func(int, int) {})
		return err
	}))
	return report
}

func ids(t *testing.T, db *repo.DB, kind string) (ids []string, pages int) {
	all, err := api.AllDefinitions(kind, "", func(r *api.ListDefinitionsRequest) (*api.DefinitionPage, error) {
		pages++
		return content.NewCatalog(db).ListDefinitions(t.Context(), r)
	})
	require.NoError(t, err)
	for _, definition := range all {
		ids = append(ids, definition.Id)
	}
	return ids, pages
}

func TestALoadReportsWhatItAddsChangesAndRemoves(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	first := load(t, db, setOf(t, "items.csv", "id,price\naxe,1\nbow,2\ncap,3"))
	second := load(t, db, setOf(t, "items.yaml", "{bow: {price: 2.0}, cap: {price: 4}, dart: {}}"))
	assert.Equal(t, []*content.Changes{{Kind: "items", Added: []string{"dart"}, Changed: []string{"cap"}, Removed: []string{"axe"}, Unchanged: 1}}, second.Kinds)
	assert.Equal(t, first.Version, second.Previous)
	assert.NotEqual(t, first.Version, second.Version)
	stored, _ := ids(t, db, "items")
	assert.Equal(t, []string{"bow", "cap", "dart"}, stored)

	load(t, db, setOf(t, "zones.csv", "id\ntown"))
	_, err := content.NewCatalog(db).GetDefinition(t.Context(), &api.GetDefinitionRequest{Kind: "items", Id: "bow"})
	assert.ErrorContains(t, err, `there is no kind "items": choose from zones`)
}

func TestReadersSeeTheOldContentDuringALoadAndAfterOneFails(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	load(t, db, setOf(t, "items.csv", "id\nold"))
	seeOld := func() {
		stored, _ := ids(t, db, "items")
		assert.Equal(t, []string{"old"}, stored)
	}
	err := db.Transact(t.Context(), func(tx repo.Tx) error {
		_, err := content.Load(tx, setOf(t, "items.csv", "id\nnew"), func(int, int) {})
		require.NoError(t, err)
		seeOld()
		return errors.ErrUnsupported
	})
	require.ErrorIs(t, err, errors.ErrUnsupported)
	seeOld()
}

func TestRacingLoadsLeaveOneOfThemWhole(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	var loads sync.WaitGroup
	for i := range 5 {
		set := setOf(t, "items.csv", fmt.Sprintf("id\n%[1]da\n%[1]db", i))
		loads.Go(func() { load(t, db, set) })
	}
	loads.Wait()
	stored, _ := ids(t, db, "items")
	assert.Equal(t, []string{stored[0][:1] + "a", stored[0][:1] + "b"}, stored)
}

func TestPagesAreBoundedInBytesAndAllOfOneVersion(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	text := "id,lore\n"
	for _, id := range "abcde" {
		text += string(id) + "," + strings.Repeat("x", 900_000) + "\n"
	}
	old := load(t, db, setOf(t, "books.csv", text))
	stored, pages := ids(t, db, "books")
	assert.Equal(t, []string{"a", "b", "c", "d", "e"}, stored)
	assert.Equal(t, 2, pages)

	load(t, db, setOf(t, "books.csv", "id\nz"))
	_, err := content.NewCatalog(db).ListDefinitions(t.Context(), &api.ListDefinitionsRequest{Kind: "books", After: "c", Version: old.Version})
	assert.Equal(t, api.Code_VERSION_CONFLICT, api.RefusalOf(err).GetCode())
}

// BenchmarkLoad reads and stores a first load. Time grows linearly if µs/row stays level.
func BenchmarkLoad(b *testing.B) {
	for _, format := range []struct{ name, head, row string }{
		{"csv", "id,name,price,weight,stackable\n", "item%[1]d,Item %[1]d,%[1]d,%[1]d.25,true\n"},
		{"json", "[", `{"id": "item%[1]d", "name": "Item %[1]d", "price": %[1]d, "weight": %[1]d.25, "stackable": true},` + "\n"},
		{"yaml", "", "- id: item%[1]d\n  name: Item %[1]d\n  price: %[1]d\n  weight: %[1]d.25\n  stackable: true\n"},
	} {
		for _, rows := range []int{25_000, 100_000, 400_000} {
			b.Run(fmt.Sprint(format.name, "/", rows), func(b *testing.B) {
				text := []byte(format.head)
				for i := range rows {
					text = fmt.Appendf(text, format.row, i)
				}
				if format.name == "json" {
					text = append(text, ']')
				}
				for b.Loop() {
					b.StopTimer()
					db := repotest.New(b)
					b.StartTimer()
					require.Len(b, load(b, db, setOf(b, "items."+format.name, string(text))).Kinds[0].Added, rows)
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*rows), "µs/row")
			})
		}
	}
}
