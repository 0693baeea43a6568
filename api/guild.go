package api

import "cmp"

func (r *CreateGuildRequest) appendKeys(keys []int64) []int64 { return append(keys, r.GetFounder()) }

func (r *CreateGuildRequest) validate() *Refusal {
	return cmp.Or(id("founder", r.Founder), optionalLabel("rank", r.Rank))
}

// NameField implements Named.
func (r *CreateGuildRequest) NameField() *string { return &r.Name }

func (r *JoinGuildRequest) appendKeys(keys []int64) []int64 {
	return append(keys, r.GetGuild(), r.GetCharacter())
}

func (r *JoinGuildRequest) validate() *Refusal {
	return membership(r.Guild, r.Character, r.Rank)
}

func (r *SetRankRequest) appendKeys(keys []int64) []int64 {
	return append(keys, r.GetGuild(), r.GetCharacter())
}

func (r *SetRankRequest) validate() *Refusal {
	return membership(r.Guild, r.Character, r.Rank)
}

func (r *LeaveGuildRequest) appendKeys(keys []int64) []int64 {
	return append(keys, r.GetGuild(), r.GetCharacter())
}

func (r *LeaveGuildRequest) validate() *Refusal {
	return membership(r.Guild, r.Character, "")
}

func (r *DisbandGuildRequest) appendKeys(keys []int64) []int64 {
	return append(keys, r.GetGuild(), r.GetHeir())
}

func (r *DisbandGuildRequest) validate() *Refusal {
	return cmp.Or(id("guild", r.Guild), id("heir", r.Heir))
}

func membership(guild, character int64, rank string) *Refusal {
	return cmp.Or(id("guild", guild), id("character", character), optionalLabel("rank", rank))
}
