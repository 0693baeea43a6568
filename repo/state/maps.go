package state

import (
	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/bulk"
	"github.com/nexus/nexus/repo/state/rules"
)

var entryTables = []entryTable{
	entryMap[realm.Component, *realm.Component, *api.Component]{
		name: rules.Components, table: bulk.Of[realm.Component](), removed: (*api.Removed).GetComponents,
		field: func(d *api.Data) *map[string]*api.Component { return &d.Components },
		row: func(c *api.Component) *realm.Component {
			if c.GetJson() != "" {
				return &realm.Component{Version: c.Version, IsJSON: true, Data: []byte(c.Json)}
			}
			return &realm.Component{Version: c.GetVersion(), Data: c.GetData()}
		},
		value: func(row *realm.Component) *api.Component {
			if row.IsJSON {
				return &api.Component{Version: row.Version, Json: string(row.Data)}
			}
			return &api.Component{Version: row.Version, Data: row.Data}
		},
	},

	entryMap[realm.SkillGroup, *realm.SkillGroup, *api.SkillGroup]{
		name: rules.SkillGroups, table: bulk.Of[realm.SkillGroup](), removed: (*api.Removed).GetSkillGroups, ofState: true,
		field: func(d *api.Data) *map[string]*api.SkillGroup { return &d.State.SkillGroups },
		row: func(g *api.SkillGroup) *realm.SkillGroup {
			return &realm.SkillGroup{XP: g.GetXp(), EarnedPoints: g.GetEarnedPoints(), AvailablePoints: g.GetAvailablePoints(), Skills: g.GetSkills()}
		},
		value: func(row *realm.SkillGroup) *api.SkillGroup {
			return &api.SkillGroup{Xp: row.XP, EarnedPoints: row.EarnedPoints, AvailablePoints: row.AvailablePoints, Skills: row.Skills}
		},
	},

	entryMap[realm.Pet, *realm.Pet, *api.Pet]{
		name: rules.Pets, table: bulk.Of[realm.Pet](), removed: (*api.Removed).GetPets, ofState: true,
		field: func(d *api.Data) *map[string]*api.Pet { return &d.State.Pets },
		row: func(p *api.Pet) *realm.Pet {
			return &realm.Pet{GivenName: p.GetName(), Species: p.GetSpecies(), Level: p.GetLevel(), Data: p.GetData()}
		},
		value: func(row *realm.Pet) *api.Pet {
			return &api.Pet{Name: row.GivenName, Species: row.Species, Level: row.Level, Data: row.Data}
		},
	},

	entryMap[realm.AbilityBar, *realm.AbilityBar, *api.AbilityBar]{
		name: rules.AbilityBars, table: bulk.Of[realm.AbilityBar](), removed: (*api.Removed).GetAbilityBars, ofState: true,
		field: func(d *api.Data) *map[string]*api.AbilityBar { return &d.State.AbilityBars },
		row:   func(bar *api.AbilityBar) *realm.AbilityBar { return &realm.AbilityBar{Abilities: bar.GetAbilities()} },
		value: func(row *realm.AbilityBar) *api.AbilityBar { return &api.AbilityBar{Abilities: row.Abilities} },
	},

	entryMap[realm.Unlock, *realm.Unlock, *api.Bitset]{
		name: rules.Unlocks, table: bulk.Of[realm.Unlock](), removed: (*api.Removed).GetUnlocks, ofState: true,
		field: func(d *api.Data) *map[string]*api.Bitset { return &d.State.Unlocks },
		row:   func(set *api.Bitset) *realm.Unlock { return &realm.Unlock{Bits: set.GetBits()} },
		value: func(row *realm.Unlock) *api.Bitset { return &api.Bitset{Bits: row.Bits} },
	},
}
