package queries

import (
	"cmp"
	"context"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/names"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/repo"
)

// LookUp finds characters by name or by key.
func (s Service) LookUp(ctx context.Context, request *api.LookUpRequest) (*api.Summaries, error) {
	if refusal := request.Validate(); refusal != nil {
		return nil, refusal
	}
	keys, err := s.keysNamed(ctx, request.Names)
	if err != nil {
		return nil, err
	}
	found, err := summaries(ctx, s.db, append(keys, request.Keys...))
	return &api.Summaries{Summaries: found}, err
}

// Only the index on names gives this order. With = alone, a table without statistics is scanned through another index.
const keysByName = `SELECT c.id FROM unnest((SELECT $1::text[])) WITH ORDINALITY AS asked (name, place)
	CROSS JOIN LATERAL (SELECT id, name FROM realm.characters WHERE name >= asked.name AND deleted_at IS NULL ORDER BY name LIMIT 1) AS c
	WHERE c.name = asked.name ORDER BY place`

func (s Service) keysNamed(ctx context.Context, typed []string) ([]int64, error) {
	var stored models.Array[string]
	for _, name := range typed {
		if name, possible := names.Stored(name); possible {
			stored = append(stored, name)
		}
	}
	if len(stored) == 0 {
		return nil, nil
	}
	return repo.Scan[[]int64](ctx, s.db, keysByName, stored)
}

// WalkCharacters gives a page of all living characters.
func (s Service) WalkCharacters(ctx context.Context, request *api.WalkCharactersRequest) (*api.Summaries, error) {
	if refusal := request.Validate(); refusal != nil {
		return nil, refusal
	}
	// Without statistics, a plain IS NULL would have the planner read and sort a whole index of the living.
	found, err := describe(ctx, s.db, `SELECT id, id FROM realm.characters WHERE id > $1 AND CASE WHEN deleted_at IS NULL THEN true ELSE false END
		ORDER BY 1 LIMIT $2`, request.After, cmp.Or(request.Limit, api.DefaultPageSize))
	return &api.Summaries{Summaries: found}, err
}

// onlineKeys reads the index of claims. Its OFFSET keeps a page from walking the primary key past all who are offline.
const onlineKeys = `(SELECT id FROM realm.keys WHERE host_id <> 0 AND host_id = ANY (ARRAY(SELECT id FROM realm.hosts WHERE lapses_at > now()))
	AND kind = 'character' AND NOT for_edit OFFSET 0) AS online`

// ListOnline gives a page of the characters that are online, and counts them all.
func (s Service) ListOnline(ctx context.Context, request *api.ListOnlineRequest) (*api.OnlineCharacters, error) {
	if refusal := request.Validate(); refusal != nil {
		return nil, refusal
	}
	count, err := repo.Scan[int32](ctx, s.db, `SELECT count(*) FROM `+onlineKeys)
	if err != nil {
		return nil, err
	}
	found, err := describe(ctx, s.db, `SELECT id, id FROM `+onlineKeys+` WHERE id > $1 ORDER BY 1 LIMIT $2`,
		request.After, cmp.Or(request.Limit, api.DefaultPageSize))
	return &api.OnlineCharacters{Summaries: found, Count: count}, err
}

// FindGuild finds a guild by name or by key.
func (s Service) FindGuild(ctx context.Context, request *api.FindGuildRequest) (*api.FoundGuild, error) {
	if refusal := request.Validate(); refusal != nil {
		return nil, refusal
	}
	name, _ := names.Stored(request.Name) // No guild has the empty name, or the key 0.
	found, err := repo.Scan[[]*api.FoundGuild](ctx, s.db, `
		SELECT g.id AS key, g.name, m.members, m.online FROM realm.guilds g, LATERAL (
			SELECT count(*), count(*) FILTER (WHERE (SELECT NOT k.for_edit AND (SELECT lapses_at > now() FROM realm.hosts WHERE id = k.host_id)
				FROM realm.keys k WHERE k.id = character_id))
			FROM realm.guild_members WHERE guild_id = g.id) AS m (members, online)
		WHERE g.id = $1 OR g.name = $2`, request.Key, name)
	switch {
	case err != nil:
		return nil, err
	case len(found) > 0:
		return found[0], nil
	case request.Key != 0:
		return nil, api.RefuseKey(api.Code_NOT_FOUND, request.Key, "there is no guild %d", request.Key).In("key")
	}
	return nil, api.Refuse(api.Code_NOT_FOUND, "name", "there is no guild %q", request.Name)
}

// ListRoster gives a page of a guild's members.
func (s Service) ListRoster(ctx context.Context, request *api.ListRosterRequest) (*api.Summaries, error) {
	if refusal := request.Validate(); refusal != nil {
		return nil, refusal
	}
	// The OFFSET keeps it from walking the primary key past the members of other guilds.
	found, err := describe(ctx, s.db, `SELECT id, id FROM (SELECT character_id FROM realm.guild_members WHERE guild_id = $1 OFFSET 0) AS members (id)
		WHERE id > $2 ORDER BY 1 LIMIT $3`, request.Guild, request.After, cmp.Or(request.Limit, api.DefaultPageSize))
	return &api.Summaries{Summaries: found}, err
}

// ListLiveHosts gives a page of the hosts that have neither lapsed nor ended.
func (s Service) ListLiveHosts(ctx context.Context, request *api.ListLiveHostsRequest) (*api.LiveHosts, error) {
	if refusal := request.Validate(); refusal != nil {
		return nil, refusal
	}
	found, err := repo.Scan[[]*api.LiveHost](ctx, s.db, `SELECT id AS host, name, address, population FROM realm.hosts
		WHERE lapses_at > now() AND id > $1 ORDER BY id LIMIT $2`, request.After, cmp.Or(request.Limit, api.DefaultPageSize))
	return &api.LiveHosts{Hosts: found}, err
}

// ListWorldKeys gives a page of the world keys whose names have a prefix.
func (s Service) ListWorldKeys(ctx context.Context, request *api.ListWorldKeysRequest) (*api.WorldKeys, error) {
	if refusal := request.Validate(); refusal != nil {
		return nil, refusal
	}
	// Names with the prefix come first from where the page starts. Filtering before the LIMIT would read on past them.
	found, err := repo.Scan[[]*api.NamedKey](ctx, s.db, `SELECT id AS key, name FROM (
			SELECT id, name COLLATE "C" FROM realm.worlds WHERE name COLLATE "C" >= $1 AND name COLLATE "C" > $2 ORDER BY 2 LIMIT $3) AS page (id, name)
		WHERE starts_with(name, $1) ORDER BY name`, request.Prefix, request.After, cmp.Or(request.Limit, api.DefaultPageSize))
	return &api.WorldKeys{Worlds: found}, err
}
