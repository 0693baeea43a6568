package client

import "github.com/nexus/nexus/api"

type stateShadow struct {
	progress    part[api.Progress, *api.Progress]
	position    part[api.Position, *api.Position]
	stats       part[api.Stats, *api.Stats]
	look        part[api.Look, *api.Look]
	body        part[api.Body, *api.Body]
	profile     part[api.Profile, *api.Profile]
	class       part[api.Class, *api.Class]
	navigation  part[api.Navigation, *api.Navigation]
	ethos       part[api.Ethos, *api.Ethos]
	background  part[api.Background, *api.Background]
	skillGroups entries[api.SkillGroup, *api.SkillGroup]
	pets        entries[api.Pet, *api.Pet]
	abilityBars entries[api.AbilityBar, *api.AbilityBar]
	unlocks     entries[api.Bitset, *api.Bitset]
}

func (shadow *stateShadow) diff(s *stamp, live *api.State, set *changeSet) {
	dirty, removed := &set.state, &set.removed
	dirty.Progress = shadow.progress.diff(s, live.GetProgress())
	dirty.Position = shadow.position.diff(s, live.GetPosition())
	dirty.Stats = shadow.stats.diff(s, live.GetStats())
	dirty.Look = shadow.look.diff(s, live.GetLook())
	dirty.Body = shadow.body.diff(s, live.GetBody())
	dirty.Profile = shadow.profile.diff(s, live.GetProfile())
	dirty.Class = shadow.class.diff(s, live.GetClass())
	dirty.Navigation = shadow.navigation.diff(s, live.GetNavigation())
	dirty.Ethos = shadow.ethos.diff(s, live.GetEthos())
	dirty.Background = shadow.background.diff(s, live.GetBackground())
	dirty.SkillGroups, removed.SkillGroups = shadow.skillGroups.diff(s, live.GetSkillGroups())
	dirty.Pets, removed.Pets = shadow.pets.diff(s, live.GetPets())
	dirty.AbilityBars, removed.AbilityBars = shadow.abilityBars.diff(s, live.GetAbilityBars())
	dirty.Unlocks, removed.Unlocks = shadow.unlocks.diff(s, live.GetUnlocks())
}

// filled gives a state every part and map, so that the game can assign to any field.
func filled(s *api.State) *api.State {
	s = orEmpty(s)
	s.Progress = orEmpty(s.Progress)
	s.Position = orEmpty(s.Position)
	s.Stats = orEmpty(s.Stats)
	s.Stats.Values = orEmptyMap(s.Stats.Values)
	s.Look = orEmpty(s.Look)
	s.Look.Choices = orEmptyMap(s.Look.Choices)
	s.Look.Bones = orEmptyMap(s.Look.Bones)
	s.Body = orEmpty(s.Body)
	s.Profile = orEmpty(s.Profile)
	s.Class = orEmpty(s.Class)
	s.Navigation = orEmpty(s.Navigation)
	s.Ethos = orEmpty(s.Ethos)
	s.Ethos.Axes = orEmptyMap(s.Ethos.Axes)
	s.Background = orEmpty(s.Background)
	s.SkillGroups = orEmptyMap(s.SkillGroups)
	s.Pets = orEmptyMap(s.Pets)
	s.AbilityBars = orEmptyMap(s.AbilityBars)
	s.Unlocks = orEmptyMap(s.Unlocks)
	return s
}

func orEmpty[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

func orEmptyMap[K comparable, V any](m map[K]V) map[K]V {
	if m == nil {
		return map[K]V{}
	}
	return m
}
