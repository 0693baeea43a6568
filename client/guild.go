package client

import "github.com/nexus/nexus/api"

// CreateGuild makes a guild whose one member has the given rank. The answer is [Created].
func (h *Host) CreateGuild(name string, founder int64, rank string) Ticket {
	request := &api.CreateGuildRequest{Operation: newOperationID(), Name: name, Founder: founder, Rank: rank}
	return h.submit(&api.Request{Request: &api.Request_CreateGuild{CreateGuild: request}})
}

// JoinGuild adds a member. The answer is [Done].
func (h *Host) JoinGuild(guild, character int64, rank string) Ticket {
	request := &api.JoinGuildRequest{Operation: newOperationID(), Guild: guild, Character: character, Rank: rank}
	return h.submit(&api.Request{Request: &api.Request_JoinGuild{JoinGuild: request}})
}

// SetRank changes a member's rank. The answer is [Done].
func (h *Host) SetRank(guild, character int64, rank string) Ticket {
	request := &api.SetRankRequest{Operation: newOperationID(), Guild: guild, Character: character, Rank: rank}
	return h.submit(&api.Request{Request: &api.Request_SetRank{SetRank: request}})
}

// LeaveGuild removes a member other than the last. The answer is [Done].
func (h *Host) LeaveGuild(guild, character int64) Ticket {
	request := &api.LeaveGuildRequest{Operation: newOperationID(), Guild: guild, Character: character}
	return h.submit(&api.Request{Request: &api.Request_LeaveGuild{LeaveGuild: request}})
}

// DisbandGuild ends a guild. The heir gets its plots, and its bank in a parcel. The answer is [Done].
func (h *Host) DisbandGuild(guild, heir int64) Ticket {
	request := &api.DisbandGuildRequest{Operation: newOperationID(), Guild: guild, Heir: heir}
	return h.submit(&api.Request{Request: &api.Request_DisbandGuild{DisbandGuild: request}})
}
