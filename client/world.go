package client

import "github.com/nexus/nexus/api"

// ListedWorlds is a page of world keys.
type ListedWorlds struct {
	Ticket Ticket
	Worlds []*api.NamedKey
}

func (e ListedWorlds) ticket() Ticket { return e.Ticket }

// LoadWorld reads the world key with this name, without claiming or creating it. The answer is [Loaded].
func (h *Host) LoadWorld(name string) Ticket { return h.submit(&api.LoadRequest{World: name}) }

// ListWorldKeys asks for a page of the world keys whose names have a prefix. The answer is [ListedWorlds].
func (h *Host) ListWorldKeys(page *api.ListWorldKeysRequest) Ticket {
	return query(h, api.QueryServiceClient.ListWorldKeys, orEmpty(page.CloneVT()), func(t Ticket, found *api.WorldKeys) Event { return ListedWorlds{t, found.Worlds} })
}

// DeleteWorld ends a world key that nobody has claimed, and burns what it holds. The answer is [Done].
func (h *Host) DeleteWorld(name string) Ticket { return h.submit(&api.DeleteWorldRequest{World: name}) }
