package server_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/definitions"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/content"
	"github.com/nexus/nexus/repo/realm"
)

const warriorTemplate = `
id: warrior
state: {progress: {level: 3, xp: 40}, class: {primary: warrior}, pets: {dog: {name: Rex}}}
currencies: {gold: 50, gems: 2, tokens: 1}
items:
  - {definition: sword, slot: hand}
  - {definition: bag, slot: back, items: [{definition: bag, slot: hand, items: [{definition: potion, count: 5}]}]}
`

func (r *rig) loadTemplates(text string) {
	set := must(definitions.Read(fstest.MapFS{
		"items.csv": {Data: []byte("id\nsword\nbag\npotion")}, "templates.yaml": {Data: []byte(text)},
	}, definitions.Options{}))(r.t)
	require.NoError(r.t, r.node.DB.Transact(r.t.Context(), func(tx repo.Tx) error { return errOf(content.Load(tx, set, func(int, int) {})) }))
}

func (r *rig) newWarrior(name string, own *api.Data) *api.CreateCharacterRequest {
	return &api.CreateCharacterRequest{Operation: op(), Account: r.account(), Name: name, Template: "warrior", Data: own}
}

// kit describes each of a key's items by the way to it.
func (r *rig) kit(key int64) (paths []string) {
	items := r.items(key)
	for _, item := range items {
		path := fmt.Sprintf("%s:%s*%d", item.Slot, item.Definition, item.Count)
		for parent := items[item.Parent]; parent != nil; parent = items[parent.Parent] {
			path = parent.Slot + "/" + path
		}
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return paths
}

var warriorKit = []string{"back/hand/:potion*5", "back/hand:bag*1", "back:bag*1", "hand:sword*1"}

func TestARequestsOwnDataWinsOverItsTemplate(t *testing.T) {
	r := newRig(t)
	r.loadTemplates(warriorTemplate)
	key := must(r.CreateCharacter(t.Context(), r.newWarrior("Alice", &api.Data{
		State:      &api.State{Progress: &api.Progress{Level: 9}, Pets: map[string]*api.Pet{"cat": {Name: "Tom"}}},
		Currencies: map[string]int64{"gold": 7, "gems": 0},
		Items:      []*api.Item{{Definition: "cloak", Slot: "back", Count: 1}, {Definition: "map", Count: 1}},
	})))(t).Key
	data := r.load(key).Data
	assert.EqualExportedValues(t, &api.Progress{Level: 9}, data.State.Progress)
	assert.Equal(t, "warrior", data.State.Class.Primary)
	assert.Len(t, data.State.Pets, 2)
	assert.Equal(t, map[string]int64{"gold": 7, "tokens": 1}, data.Currencies)
	assert.Equal(t, []string{":map*1", "back:cloak*1", "hand:sword*1"}, r.kit(key))
}

func TestCreatesFromATemplateShareOneTransactionAndNoItem(t *testing.T) {
	r := newRig(t, func(c *config.Config) { c.Persistence.IDBlockSize = 3 }) // new blocks are taken in mid-batch
	r.loadTemplates(warriorTemplate)
	store := must(realm.NewStore(t.Context(), r.node.DB, r.node.Config))(t)
	var batch []realm.Work
	for _, name := range []string{"Alice", "Bob", "Carol"} {
		work, refusal := store.Prepare(&api.Request{Request: &api.Request_CreateCharacter{CreateCharacter: r.newWarrior(name, nil)}})
		require.Nil(t, refusal)
		batch = append(batch, work)
	}
	for _, outcome := range must(store.Commit(t.Context(), batch))(t) {
		require.Nil(t, outcome.Answer.Refusal)
		assert.Equal(t, warriorKit, r.kit(outcome.Answer.Key))
		assert.EqualValues(t, 50, r.gold(outcome.Answer.Key))
	}
	assert.EqualValues(t, 1, r.number(`SELECT count(DISTINCT xmin::text) FROM realm.items WHERE NOT bystander(id)`))
}

func TestACreateReplaysAfterItsTemplateIsGoneAndANewOneIsRefused(t *testing.T) {
	r := newRig(t)
	r.loadTemplates(warriorTemplate)
	request := r.newWarrior("Alice", nil)
	key := must(r.CreateCharacter(t.Context(), request))(t).Key

	r.loadTemplates("id: mage")
	assert.Equal(t, key, must(r.CreateCharacter(t.Context(), request))(t).Key)
	assert.Equal(t, warriorKit, r.kit(key))

	request = r.newWarrior("Bob", nil)
	refusal := refused(t, api.Code_NOT_FOUND, errOf(r.CreateCharacter(t.Context(), request)))
	assert.Equal(t, "template", refusal.Field)
	assert.Contains(t, refusal.Message, `"warrior"`)

	request.Operation, request.Template = op(), "mage"
	assert.Empty(t, r.kit(must(r.CreateCharacter(t.Context(), request))(t).Key), "the refusal left the name free")
}
