package admin_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

// exported gives Hero a gem in a pouch in a bag, and exports it with contents before containers.
func (r *testRealm) exported() *adminapi.CharacterFile {
	id := r.ids()
	r.play(&api.Data{
		State:      &api.State{Progress: &api.Progress{Level: 9}, Pets: map[string]*api.Pet{"wolf": {Name: "Fang 🐺"}}},
		Currencies: gold(1<<53 + 1), Components: map[string]*api.Component{"quests": {Version: 2, Json: `{"b": 1,  "a": 2}`}},
		Items: []*api.Item{
			{Id: id, Parent: id + 1, Slot: "1", Definition: "gem", Count: 7, Properties: []byte{0, 255}},
			{Id: id + 1, Parent: id + 2, Slot: "1", Definition: "pouch", Count: 1},
			{Id: id + 2, Slot: "back", Definition: "bag", Count: 1, Durability: 40},
		},
	})
	file := must(r.ExportCharacter(r.ctx, &adminapi.CharacterRequest{Character: "hero"}))(r.t)
	slices.SortFunc(file.Data.Items, func(a, b *api.Item) int { return int(a.Id - b.Id) })
	return file
}

// withoutIDs describes each item by its values and its container's definition.
func withoutIDs(items []*api.Item) (described []string) {
	definitions := map[int64]string{}
	for _, item := range items {
		definitions[item.Id] = item.Definition
	}
	for _, item := range items {
		described = append(described, fmt.Sprintf("%s/%s %s %d %d %x", definitions[item.Parent], item.Slot, item.Definition, item.Count, item.Durability, item.Properties))
	}
	return described
}

func TestAnImportIsAMintedCopyWithFreshIDs(t *testing.T) {
	r := newRealm(t)
	file := r.exported()
	before := proto.CloneOf(file)
	request := &adminapi.ImportCharacterRequest{File: file, Account: "alice"}
	require.Equal(t, api.Code_NAME_TAKEN, codeOf(r.ImportCharacter(r.ctx, request)), "which must not use the file up")
	request.Name = "Twin"
	twin := must(r.ImportCharacter(r.ctx, request))(t).Id
	assert.True(t, proto.Equal(before, file))

	copied, original := r.load(twin), r.load(r.hero)
	assert.ElementsMatch(t, withoutIDs(original.Items), withoutIDs(copied.Items))
	assert.EqualValues(t, 6, r.number(`SELECT count(*) FROM realm.items WHERE NOT bystander(id)`))
	copied.Items, original.Items = nil, nil
	assert.True(t, original.EqualVT(copied), "%v", copied)

	minted := map[string]int64{}
	for _, entry := range must(r.ListLedger(r.ctx, &adminapi.ListLedgerRequest{Key: twin}))(t).Entries {
		assert.Zero(t, entry.From)
		assert.Equal(t, "import of file "+file.Id, entry.Reason)
		minted[entry.Asset] += entry.Amount
	}
	assert.Equal(t, r.wealth(r.hero), minted)
	entry := r.audit()[0]
	assert.Equal(t, []any{"character.import", "done", twin, file.Id}, []any{entry.Action, entry.Outcome, entry.Key, entry.Details["file"]})
	r.verify()
}

func TestAFileImportsOnceInEachRealm(t *testing.T) {
	r := newRealm(t)
	file := r.exported()
	codes := make([]api.Code, 4)
	var racers sync.WaitGroup
	for i := range codes {
		racers.Go(func() {
			codes[i] = codeOf(r.ImportCharacter(r.ctx, &adminapi.ImportCharacterRequest{File: file, Account: "alice", Name: "Twin" + "abcd"[i:i+1]}))
		})
	}
	racers.Wait()
	assert.ElementsMatch(t, []api.Code{0, api.Code_OPERATION_REUSED, api.Code_OPERATION_REUSED, api.Code_OPERATION_REUSED}, codes)
	assert.EqualValues(t, 2, r.number(`SELECT count(*) FROM realm.characters WHERE NOT bystander(id)`))

	r.stranger("Bob")
	must(r.EraseAccount(r.ctx, &adminapi.AccountRequest{Account: "alice"}))(t)
	file.Id = strings.ToUpper(file.Id)
	assert.Equal(t, api.Code_OPERATION_REUSED, codeOf(r.ImportCharacter(r.ctx, &adminapi.ImportCharacterRequest{File: file, Account: "owner-of-Bob"})))

	other := startRealm(t)
	assert.EqualValues(t, 9, must(other.ImportCharacter(other.ctx, &adminapi.ImportCharacterRequest{File: file, Account: "alice", Name: "Twin"}))(t).Level)
}

func TestABadFileIsRefusedByItsFieldAndLeavesNothing(t *testing.T) {
	r := newRealm(t)
	good := r.exported()
	for _, c := range []struct {
		field string
		spoil func(*adminapi.CharacterFile)
	}{
		{"file.format", func(f *adminapi.CharacterFile) { f.Format = "nexus.account.v1" }},
		{"file.id", func(f *adminapi.CharacterFile) { f.Id = "" }},
		{"name", func(f *adminapi.CharacterFile) { f.Name = "\x00" }},
		{"file.data.items[0].count", func(f *adminapi.CharacterFile) { f.Data.Items[0].Count = -1 }},
		{"file.data.items", func(f *adminapi.CharacterFile) { f.Data.Items[0].Id = f.Data.Items[1].Id }},
		{"file.data.items[0].parent", func(f *adminapi.CharacterFile) { f.Data.Items = f.Data.Items[:1] }},
		{"file.data.items[0].parent", func(f *adminapi.CharacterFile) { f.Data.Items[2].Parent = f.Data.Items[0].Id }},
		{"file.data.item.slot", func(f *adminapi.CharacterFile) { f.Data.Items[1].Parent, f.Data.Items[1].Slot = 0, "back" }},
	} {
		file := proto.CloneOf(good)
		file.Name = "Twin"
		c.spoil(file)
		_, err := r.ImportCharacter(r.ctx, &adminapi.ImportCharacterRequest{File: file, Account: "alice"})
		assert.Equal(t, c.field, api.RefusalOf(err).GetField(), "%v", err)
	}
	assert.EqualValues(t, 1, r.number(`SELECT count(*) FROM realm.characters WHERE NOT bystander(id)`))
	assert.Zero(t, r.number(`SELECT count(*) FROM realm.imports`))
}
