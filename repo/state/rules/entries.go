package rules

import (
	"maps"
	"slices"

	"github.com/nexus/nexus/api"
)

// A MapName names one of the maps that a key has, as the protocol does.
type MapName string

// The maps.
const (
	Components  MapName = "components"
	SkillGroups MapName = "skill_groups"
	Pets        MapName = "pets"
	AbilityBars MapName = "ability_bars"
	Unlocks     MapName = "unlocks"
)

// An EntryMap is one map of one key. The rules know only the names in it, in order to cap them.
type EntryMap struct {
	Key int64
	Map MapName
}

// A mapChange is what a save does to the names in one map.
type mapChange struct {
	name         MapName
	put, removed []string
}

func mapChanges(data *api.Data, removed *api.Removed) [5]mapChange {
	state := data.GetState()
	return [...]mapChange{
		{Components, namesIn(data.GetComponents()), removed.GetComponents()},
		{SkillGroups, namesIn(state.GetSkillGroups()), removed.GetSkillGroups()},
		{Pets, namesIn(state.GetPets()), removed.GetPets()},
		{AbilityBars, namesIn(state.GetAbilityBars()), removed.GetAbilityBars()},
		{Unlocks, namesIn(state.GetUnlocks()), removed.GetUnlocks()},
	}
}

func namesIn[V any](entries map[string]V) []string {
	if len(entries) == 0 {
		return nil
	}
	return slices.Collect(maps.Keys(entries))
}

// writeParts logs a change to a key's parts and maps, unless a map would grow past its limit.
func (w *World) writeParts(key int64, data *api.Data, removed *api.Removed) *api.Refusal {
	for _, change := range mapChanges(data, removed) {
		if len(change.put)+len(change.removed) == 0 {
			continue
		}
		entries := EntryMap{key, change.name}
		if !api.IsAccount(key) && w.isNew(key) {
			w.Entries.assume(entries, nil)
		}
		names := map[string]bool{}
		for _, name := range slices.Concat(w.Entries.get(entries), change.put) {
			names[name] = true
		}
		for _, name := range change.removed {
			delete(names, name)
		}
		field, limit := "data.state.", api.MaxEntries
		if change.name == Components {
			field, limit = "data.", api.MaxComponents
		}
		if len(names) > limit {
			return api.RefuseKey(api.Code_TOO_LARGE, key, "would pass the limit of %d entries", limit).In(field + string(change.name))
		}
		w.Entries.set(entries, namesIn(names))
	}
	w.Dirt = append(w.Dirt, Dirt{key, data, removed})
	return nil
}

func (w *World) putComponent(put *api.PutComponent) *api.Refusal {
	if refusal := w.party(put.Key); refusal != nil {
		return refusal.In("key")
	}
	if w.Key(put.Key).HostID != 0 {
		return api.RefuseKey(api.Code_CLAIMED, put.Key, "is claimed, so its components change by its saves").In("key")
	}
	if put.Component == nil {
		return w.writeParts(put.Key, nil, &api.Removed{Components: []string{put.Name}})
	}
	return w.writeParts(put.Key, &api.Data{Components: map[string]*api.Component{put.Name: put.Component}}, nil)
}
