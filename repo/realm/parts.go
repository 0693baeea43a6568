package realm

import (
	"maps"
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// A part is a group of a character's columns that a save writes together.
type part struct {
	// field is the struct that realm.Character embeds for it.
	field string
	// write fills the row, and reports whether the state carries the part.
	write func(row *realm.Character, state *api.State) bool
	load  func(state *api.State, row *realm.Character)
}

var parts = []part{
	{"Progress", func(row *realm.Character, s *api.State) bool {
		row.Progress = realm.Progress{Level: s.Progress.GetLevel(), XP: s.Progress.GetXp()}
		return s.Progress != nil
	}, func(s *api.State, row *realm.Character) {
		s.Progress = &api.Progress{Level: row.Level, Xp: row.XP}
	}},

	{"Position", func(row *realm.Character, s *api.State) bool {
		p := s.Position
		row.Position = realm.Position{Zone: p.GetZone(), X: p.GetX(), Y: p.GetY(), Z: p.GetZ(), Facing: p.GetFacing()}
		return p != nil
	}, func(s *api.State, row *realm.Character) {
		s.Position = &api.Position{Zone: row.Zone, X: row.X, Y: row.Y, Z: row.Z, Facing: row.Facing}
	}},

	{"Stats", func(row *realm.Character, s *api.State) bool {
		row.StatNames, row.StatValues = unzip(s.Stats.GetValues())
		return s.Stats != nil
	}, func(s *api.State, row *realm.Character) {
		s.Stats = &api.Stats{Values: zip(row.StatNames, row.StatValues)}
	}},

	{"Look", func(row *realm.Character, s *api.State) bool {
		row.LookChoices, row.LookValues = unzip(s.Look.GetChoices())
		row.BoneNames, row.BoneValues = unzip(s.Look.GetBones())
		return s.Look != nil
	}, func(s *api.State, row *realm.Character) {
		s.Look = &api.Look{Choices: zip(row.LookChoices, row.LookValues), Bones: zip(row.BoneNames, row.BoneValues)}
	}},

	{"Body", func(row *realm.Character, s *api.State) bool {
		row.Body = realm.Body{Species: s.Body.GetSpecies(), Humanoid: s.Body.GetHumanoid(), BodyData: s.Body.GetData()}
		return s.Body != nil
	}, func(s *api.State, row *realm.Character) {
		s.Body = &api.Body{Species: row.Species, Humanoid: row.Humanoid, Data: row.BodyData}
	}},

	{"Profile", func(row *realm.Character, s *api.State) bool {
		row.Profile = realm.Profile{Faction: s.Profile.GetFaction(), Hardcore: s.Profile.GetHardcore()}
		return s.Profile != nil
	}, func(s *api.State, row *realm.Character) {
		s.Profile = &api.Profile{Faction: row.Faction, Hardcore: row.Hardcore}
	}},

	{"Class", func(row *realm.Character, s *api.State) bool {
		c := s.Class
		row.Class = realm.Class{
			PrimaryClass: c.GetPrimary(), SecondaryClass: c.GetSecondary(),
			SecondaryLevel: c.GetSecondaryLevel(), SecondaryFutureLevels: c.GetSecondaryFutureLevels(),
		}
		return c != nil
	}, func(s *api.State, row *realm.Character) {
		s.Class = &api.Class{
			Primary: row.PrimaryClass, Secondary: row.SecondaryClass,
			SecondaryLevel: row.SecondaryLevel, SecondaryFutureLevels: row.SecondaryFutureLevels,
		}
	}},

	{"Navigation", func(row *realm.Character, s *api.State) bool {
		row.WaypointZone, row.Waypoint = pointColumns(s.Navigation.GetWaypoint())
		row.MapMarkerZone, row.MapMarker = pointColumns(s.Navigation.GetMapMarker())
		return s.Navigation != nil
	}, func(s *api.State, row *realm.Character) {
		s.Navigation = &api.Navigation{Waypoint: point(row.WaypointZone, row.Waypoint), MapMarker: point(row.MapMarkerZone, row.MapMarker)}
	}},

	{"Ethos", func(row *realm.Character, s *api.State) bool {
		row.EthosAxes, row.EthosValues = unzip(s.Ethos.GetAxes())
		return s.Ethos != nil
	}, func(s *api.State, row *realm.Character) {
		s.Ethos = &api.Ethos{Axes: zip(row.EthosAxes, row.EthosValues)}
	}},

	{"Backstory", func(row *realm.Character, s *api.State) bool {
		row.Backstory = realm.Backstory{Background: s.Background.GetName(), BackgroundNote: s.Background.GetCustomNote()}
		return s.Background != nil
	}, func(s *api.State, row *realm.Character) {
		s.Background = &api.Background{Name: row.Background, CustomNote: row.BackgroundNote}
	}},
}

func unzip[V any](entries map[string]V) (names []string, values []V) {
	if len(entries) == 0 {
		return nil, nil
	}
	names = slices.Sorted(maps.Keys(entries))
	for _, name := range names {
		values = append(values, entries[name])
	}
	return names, values
}

func zip[V any](names []string, values []V) map[string]V {
	if len(names) == 0 {
		return nil
	}
	entries := make(map[string]V, len(names))
	for i := range min(len(names), len(values)) {
		entries[names[i]] = values[i]
	}
	return entries
}

func pointColumns(p *api.Position) (zone string, coordinates []float64) {
	if p == nil {
		return "", nil
	}
	return p.Zone, []float64{p.X, p.Y, p.Z, p.Facing}
}

func point(zone string, c []float64) *api.Position {
	if len(c) != 4 {
		return nil
	}
	return &api.Position{Zone: zone, X: c[0], Y: c[1], Z: c[2], Facing: c[3]}
}
