package definitions_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

func TestATemplateMeansTheSameInEveryFormat(t *testing.T) {
	const id = api.FirstRealmID
	want := &api.Data{
		State: &api.State{
			Progress: &api.Progress{Level: 3}, Class: &api.Class{Primary: "warrior"}, Position: &api.Position{Zone: "town"},
			Unlocks: map[string]*api.Bitset{"recipes": {Bits: []byte{1, 2}}},
		},
		Currencies: map[string]int64{"gold": 50},
		Items: []*api.Item{
			{Id: id, Definition: "sword", Slot: "hand", Count: 1, Properties: []byte(`{"rune":"fire"}`)},
			{Id: id + 1, Definition: "bag", Slot: "back", Count: 1},
			{Id: id + 2, Parent: id + 1, Definition: "pouch", Count: 1},
			{Id: id + 3, Parent: id + 2, Definition: "potion", Count: 5},
		},
	}
	for _, format := range []string{"csv", "json", "yaml"} {
		got := &api.Data{}
		for _, template := range sample(t, format).Templates {
			if template.ID == "warrior" {
				require.NoError(t, got.UnmarshalVT(template.Data))
			}
		}
		assert.EqualExportedValues(t, want, got, format)
	}
}

func TestATemplateTakesWhatADesignerWouldWrite(t *testing.T) {
	set, err := read("items.csv", "id\n1001", "templates.yaml", `
id: mage
notes: for the beta
items: [1001, {Definition: 1001, slot: 3, count: "2"}]
state: {abilityBars: {main: {abilities: [fire, ~, ice]}}}
components: {quests: {version: 2, json: {open: [1]}}}`)
	require.NoError(t, err)
	got := &api.Data{}
	require.NoError(t, got.UnmarshalVT(set.Templates[0].Data))
	assert.EqualExportedValues(t, &api.Data{
		Items:      []*api.Item{{Id: api.FirstRealmID, Definition: "1001", Count: 1}, {Id: api.FirstRealmID + 1, Definition: "1001", Slot: "3", Count: 2}},
		State:      &api.State{AbilityBars: map[string]*api.AbilityBar{"main": {Abilities: []string{"fire", "", "ice"}}}},
		Components: map[string]*api.Component{"quests": {Version: 2, Json: `{"open":[1]}`}},
	}, got)
}

func TestATemplateThatCouldNotBeCreatedIsAFault(t *testing.T) {
	for want, text := range map[string]string{
		`5: template t: items has no definition "swrod"`:                 "items:\n- definition: bag\n  items:\n  - swrod",
		`2: template t: items has no definition "Bag", but it has "bag"`: "items: [Bag]",
		`4: template t: two items are in the slot "a"`:                   "items:\n- {definition: bag, slot: a}\n- {definition: bag, slot: a}",
		`2: template t: an item's count must be at least 1`:              "items: [{definition: bag, count: 0}]",
		`2: template t: an item's definition is required`:                "items: [{slot: a}]",
		`2: template t: an item takes no id`:                             "items: [{id: bag}]",
		`2: template t: containers nest at most 8 deep`:                  "items: " + strings.Repeat("{definition: bag, items: ", 8) + "bag" + strings.Repeat("}", 8),
		`2: template t: currency is not a field: choose from`:            "currency: {gold: 1}",
		`3: template t: state.progress.level must be a whole number`:     "state:\n  progress: {level: 1.5}",
		`2: template t: state.unlocks.a must list bit numbers`:           "state: {unlocks: {a: [-1]}}",
		`1: template t: currencies["gold"] must not be negative`:         "currencies: {gold: -1}",
	} {
		_, err := read("items.csv", "id\nbag", "templates.yaml", "id: t\n"+text)
		assert.ErrorContains(t, err, "templates.yaml:"+want)
	}
}
