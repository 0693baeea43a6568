package client

import "github.com/nexus/nexus/api"

// ListedOnline is a page of the characters that are online.
type ListedOnline struct {
	Ticket    Ticket
	Summaries []*api.Summary
	// Count is of all pages together.
	Count int
}

// FoundGuild describes a guild.
type FoundGuild struct {
	Ticket Ticket
	Guild  *api.FoundGuild
}

// ListedHosts is a page of the live hosts.
type ListedHosts struct {
	Ticket Ticket
	Hosts  []*api.LiveHost
}

func (e ListedOnline) ticket() Ticket { return e.Ticket }
func (e FoundGuild) ticket() Ticket   { return e.Ticket }
func (e ListedHosts) ticket() Ticket  { return e.Ticket }

// WalkCharacters asks for a page of all living characters. The answer is [LookedUp].
func (h *Host) WalkCharacters(page *api.WalkCharactersRequest) Ticket {
	return query(h, api.QueryServiceClient.WalkCharacters, orEmpty(page.CloneVT()), lookedUp)
}

// ListOnline asks for a page of the characters that are online, on any host. The answer is [ListedOnline].
func (h *Host) ListOnline(page *api.ListOnlineRequest) Ticket {
	return query(h, api.QueryServiceClient.ListOnline, orEmpty(page.CloneVT()),
		func(t Ticket, found *api.OnlineCharacters) Event {
			return ListedOnline{t, found.Summaries, int(found.Count)}
		})
}

// FindGuild finds a guild by name or by key. The answer is [FoundGuild].
func (h *Host) FindGuild(guild *api.FindGuildRequest) Ticket {
	return query(h, api.QueryServiceClient.FindGuild, orEmpty(guild.CloneVT()), func(t Ticket, found *api.FoundGuild) Event { return FoundGuild{t, found} })
}

// ListRoster asks for a page of a guild's members. The answer is [LookedUp].
func (h *Host) ListRoster(page *api.ListRosterRequest) Ticket {
	return query(h, api.QueryServiceClient.ListRoster, orEmpty(page.CloneVT()), lookedUp)
}

// ListLiveHosts asks for a page of the hosts that have neither lapsed nor ended. The answer is [ListedHosts].
func (h *Host) ListLiveHosts(page *api.ListLiveHostsRequest) Ticket {
	return query(h, api.QueryServiceClient.ListLiveHosts, orEmpty(page.CloneVT()), func(t Ticket, found *api.LiveHosts) Event { return ListedHosts{t, found.Hosts} })
}
