package rules

import (
	"cmp"
	"strings"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// Every change of membership holds the lock on the guild's key, and all but disbanding the character's too.
var guildRules = []rule{
	ruleFor((*Workspace).createGuild, func(w *Workspace, r *api.CreateGuildRequest) {
		w.Members.want(r.Founder)
		w.GuildNames.want(r.Name)
	}),
	ruleFor((*Workspace).joinGuild, func(w *Workspace, r *api.JoinGuildRequest) { w.wantMember(r.Guild, r.Character) }),
	ruleFor((*Workspace).setRank, func(w *Workspace, r *api.SetRankRequest) { w.Members.want(r.Character) }),
	ruleFor((*Workspace).leaveGuild, func(w *Workspace, r *api.LeaveGuildRequest) { w.wantMember(r.Guild, r.Character) }),
	ruleFor((*Workspace).disbandGuild, func(w *Workspace, r *api.DisbandGuildRequest) {
		w.Members.want(r.Heir)
		w.Guilds.want(r.Guild)
		w.Holdings.want(r.Guild)
		w.PlotsOf.want(r.Guild)
	}),
}

func (w *Workspace) wantMember(guild, character int64) {
	w.Members.want(character)
	w.GuildSizes.want(guild)
}

func (w *Workspace) createGuild(create *api.CreateGuildRequest) *api.Refusal {
	if refusal := w.checkMayJoin(create.Founder); refusal != nil {
		return refusal.In("founder")
	}
	founded := withChanged(nil, &w.Guilds, func(guild *realm.Guild) bool { return strings.EqualFold(guild.Name, create.Name) })
	if stored := w.GuildNames.get(create.Name); len(founded) > 0 || stored != 0 && !removed(&w.Keys, stored) {
		return nameTaken()
	}
	id := w.newKey(realm.KindGuild)
	w.Guilds.add(id, &realm.Guild{ID: id, Name: create.Name})
	w.GuildSizes.add(id, 1)
	w.Members.set(create.Founder, &realm.GuildMember{CharacterID: create.Founder, GuildID: id, Rank: create.Rank})
	w.answer.Key = id
	return nil
}

func (w *Workspace) joinGuild(join *api.JoinGuildRequest) *api.Refusal {
	_, refusal := w.Find(join.Guild, realm.KindGuild)
	if refusal := cmp.Or(refusal.In("guild"), w.checkMayJoin(join.Character).In("character")); refusal != nil {
		return refusal
	}
	size := w.GuildSizes.get(join.Guild)
	if size >= api.MaxGuildMembers {
		return api.RefuseKey(api.Code_GUILD_FULL, join.Guild, "has the most members that a guild can have, %d", api.MaxGuildMembers).In("guild")
	}
	w.GuildSizes.set(join.Guild, size+1)
	w.Members.set(join.Character, &realm.GuildMember{CharacterID: join.Character, GuildID: join.Guild, Rank: join.Rank})
	return nil
}

func (w *Workspace) setRank(set *api.SetRankRequest) *api.Refusal {
	if refusal := w.checkMember(set.Guild, set.Character); refusal != nil {
		return refusal
	}
	w.Members.set(set.Character, &realm.GuildMember{CharacterID: set.Character, GuildID: set.Guild, Rank: set.Rank})
	return nil
}

func (w *Workspace) leaveGuild(leave *api.LeaveGuildRequest) *api.Refusal {
	if refusal := w.checkMember(leave.Guild, leave.Character); refusal != nil {
		return refusal
	}
	return w.removeMember(w.membership(leave.Character))
}

func (w *Workspace) removeMember(member *realm.GuildMember) *api.Refusal {
	guild := member.GuildID
	if w.Key(guild) != nil { // or else it was disbanded before this transaction had its lock
		size := w.GuildSizes.get(guild)
		if size <= 1 {
			return api.RefuseKey(api.Code_LAST_MEMBER, guild, "is the last member of guild %d: disband it first", guild).In("character")
		}
		w.GuildSizes.set(guild, size-1)
	}
	w.Members.set(member.CharacterID, nil)
	return nil
}

func (w *Workspace) disbandGuild(disband *api.DisbandGuildRequest) *api.Refusal {
	guild := disband.Guild
	if refusal := cmp.Or(w.checkMember(guild, disband.Heir), w.FindFree(guild, realm.KindGuild).In("guild")); refusal != nil {
		return refusal
	}
	for _, plot := range w.plotsOf(guild) {
		w.setOwner(*plot, disband.Heir)
	}
	// The members that are stored go with the guild's row, and membership knows to ignore them.
	for _, id := range withChanged(nil, &w.Members, func(member *realm.GuildMember) bool { return member.GuildID == guild }) {
		w.Members.set(id, nil)
	}
	w.Guilds.set(guild, nil)
	return w.endIntoParcel(guild, disband.Heir, "guild")
}

// membership returns a character's place in a guild, or nil.
func (w *Workspace) membership(character int64) *realm.GuildMember {
	if member := w.Members.get(character); member != nil && !removed(&w.Keys, member.GuildID) {
		return member
	}
	return nil
}

func (w *Workspace) checkMayJoin(character int64) *api.Refusal {
	if _, refusal := w.Find(character, realm.KindCharacter); refusal != nil {
		return refusal
	}
	if member := w.membership(character); member != nil {
		return api.RefuseKey(api.Code_IN_A_GUILD, character, "is already in guild %d", member.GuildID)
	}
	return nil
}

func (w *Workspace) checkMember(guild, character int64) *api.Refusal {
	if _, refusal := w.Find(guild, realm.KindGuild); refusal != nil {
		return refusal.In("guild")
	}
	if w.Key(character) != nil {
		if member := w.membership(character); member != nil && member.GuildID == guild {
			return nil
		}
	}
	return api.RefuseKey(api.Code_NOT_A_MEMBER, character, "character %d is not in guild %d", character, guild)
}
