// Package queries answers what games, shops and websites ask about other players. It only reads.
package queries

import (
	"context"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/repo"
)

// Service implements api.QueryServiceHandler.
type Service struct{ db *repo.DB }

// New returns the service for a realm.
func New(db *repo.DB) Service { return Service{db} }

// LookUp finds characters by name or by key.
func (s Service) LookUp(ctx context.Context, request *api.LookUpRequest) (*api.Summaries, error) {
	if refusal := request.Validate(); refusal != nil {
		return nil, refusal
	}
	keys, err := repo.Scan[[]int64](ctx, s.db, `SELECT c.id FROM unnest(CAST(? AS text[])) WITH ORDINALITY AS asked (name, n)
		JOIN realm.characters c ON c.name = asked.name AND c.deleted_at IS NULL ORDER BY n`, models.Array[string](request.Names))
	if err != nil {
		return nil, err
	}
	found, err := summaries(ctx, s.db, append(keys, request.Keys...))
	return &api.Summaries{Summaries: found}, err
}

// summaries describes those of some keys that are living characters, in order.
func summaries(ctx context.Context, from repo.Reader, keys []int64) ([]*api.Summary, error) {
	return repo.Scan[[]*api.Summary](ctx, from, `
		SELECT c.id AS key, c.name, c.level, c.primary_class AS class, c.zone,
			m.guild_id AS guild, g.name AS guild_name, m.rank AS guild_rank, h.id AS host
		FROM unnest(CAST(? AS bigint[])) WITH ORDINALITY AS asked (id, n)
		JOIN realm.characters c ON c.id = asked.id AND c.deleted_at IS NULL
		JOIN realm.keys k ON k.id = c.id
		LEFT JOIN realm.hosts h ON h.id = k.host_id AND h.lapses_at > now()
		LEFT JOIN realm.guild_members m ON m.character_id = c.id
		LEFT JOIN realm.guilds g ON g.id = m.guild_id
		ORDER BY n`, models.Array[int64](keys))
}
