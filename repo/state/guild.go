package state

import (
	"cmp"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/bulk"
)

var (
	guilds  = bulk.Of[realm.Guild]()
	members = bulk.Of[realm.GuildMember]()
)

// Every change of membership holds the lock on the guild's key, and a join the character's too,
// so what these read cannot change before they write.

func (u *Unit) createGuild(create *api.CreateGuildRequest) (int64, *api.Refusal) {
	if refusal := u.checkMayJoin(create.Founder); refusal != nil {
		return 0, refusal.In("founder")
	}
	if u.count(&realm.Guild{}, "name = ?", create.Name) > 0 {
		return 0, api.Refuse(api.Code_NAME_TAKEN, "name", "is taken")
	}
	id := u.NewKey(realm.KindGuild)
	u.write(func(tx repo.Tx) error { return tx.Create(&realm.Guild{ID: id, Name: create.Name}).Error })
	u.addMember(id, create.Founder, create.Rank)
	return id, nil
}

func (u *Unit) joinGuild(join *api.JoinGuildRequest) *api.Refusal {
	_, refusal := u.Find(join.Guild, realm.KindGuild)
	if refusal := cmp.Or(refusal.In("guild"), u.checkMayJoin(join.Character).In("character")); refusal != nil {
		return refusal
	}
	if u.count(&realm.GuildMember{}, "guild_id = ?", join.Guild) >= api.MaxGuildMembers {
		return api.RefuseKey(api.Code_GUILD_FULL, join.Guild, "has the most members that a guild can have, %d", api.MaxGuildMembers).In("guild")
	}
	u.addMember(join.Guild, join.Character, join.Rank)
	return nil
}

func (u *Unit) addMember(guild, character int64, rank string) {
	u.write(func(tx repo.Tx) error {
		return tx.Create(&realm.GuildMember{CharacterID: character, GuildID: guild, Rank: rank}).Error
	})
}

func (u *Unit) setRank(set *api.SetRankRequest) *api.Refusal {
	if refusal := u.checkMember(set.Guild, set.Character); refusal != nil {
		return refusal
	}
	u.write(func(tx repo.Tx) error {
		return tx.Model(&realm.GuildMember{CharacterID: set.Character}).Update("rank", set.Rank).Error
	})
	return nil
}

func (u *Unit) leaveGuild(leave *api.LeaveGuildRequest) *api.Refusal {
	if refusal := cmp.Or(u.checkMember(leave.Guild, leave.Character), u.checkMayLeave(leave.Guild, leave.Character)); refusal != nil {
		return refusal
	}
	u.write(func(tx repo.Tx) error { return tx.Delete(&realm.GuildMember{CharacterID: leave.Character}).Error })
	return nil
}

func (u *Unit) disbandGuild(disband *api.DisbandGuildRequest) *api.Refusal {
	if refusal := cmp.Or(u.checkMember(disband.Guild, disband.Heir), u.FindFree(disband.Guild, realm.KindGuild).In("guild")); refusal != nil {
		return refusal
	}
	if refusal := u.bequeath(disband.Guild, disband.Heir, "guild"); refusal != nil {
		return refusal
	}
	u.write(func(tx repo.Tx) error {
		return tx.Model(&realm.Plot{}).Where("owner_id = ?", disband.Guild).Update("owner_id", disband.Heir).Error
	})
	return nil
}

// bequeath ends a key, and sends all that it holds to a character.
func (u *Unit) bequeath(id, heir int64, label string) *api.Refusal {
	if key := u.Key(id); key.ItemCount > 0 || len(key.Currencies) > 0 {
		if refusal := u.Empty(id, u.NewSettledParcel(0, heir, label), nil); refusal != nil {
			return refusal
		}
	}
	u.RemoveKey(id)
	return nil
}

func (u *Unit) guildOf(character int64) (guild int64) {
	u.fail(u.Tx.Model(&realm.GuildMember{}).Select("guild_id").Where("character_id = ?", character).Scan(&guild).Error)
	return guild
}

func (u *Unit) checkMayJoin(character int64) *api.Refusal {
	if _, refusal := u.Find(character, realm.KindCharacter); refusal != nil {
		return refusal
	}
	if guild := u.guildOf(character); guild != 0 {
		return api.RefuseKey(api.Code_IN_A_GUILD, character, "is already in guild %d", guild)
	}
	return nil
}

func (u *Unit) checkMember(guild, character int64) *api.Refusal {
	if _, refusal := u.Find(guild, realm.KindGuild); refusal != nil {
		return refusal.In("guild")
	}
	if u.Key(character) == nil || u.guildOf(character) != guild {
		return api.RefuseKey(api.Code_NOT_A_MEMBER, character, "character %d is not in guild %d", character, guild)
	}
	return nil
}

func (u *Unit) checkMayLeave(guild, character int64) *api.Refusal {
	if u.Key(guild) != nil && u.count(&realm.GuildMember{}, "guild_id = ? AND character_id <> ?", guild, character) == 0 {
		return api.RefuseKey(api.Code_LAST_MEMBER, guild, "is the last member of guild %d: disband it first", guild).In("character")
	}
	return nil
}

func (l *loader) loadGuilds(batch *pgx.Batch, ids []int64) {
	guilds.Select(batch, func(row *realm.Guild) {
		l.snapshots[row.ID].About = &api.Snapshot_Guild{Guild: &api.Guild{Name: row.Name, Members: map[int64]string{}}}
	}, `WHERE id = ANY($1)`, ids)
	members.Select(batch, func(row *realm.GuildMember) {
		l.snapshots[row.GuildID].GetGuild().Members[row.CharacterID] = row.Rank
	}, `WHERE guild_id = ANY($1)`, ids)
}
