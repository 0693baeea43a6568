package queries

import (
	"context"
	"time"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/repo"
)

// summaries describes those of some keys that are living characters, in order.
func summaries(ctx context.Context, from repo.Reader, keys []int64) ([]*api.Summary, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	// The subquery hides the array's length. A planner that sees it plans each call anew, which costs more than running it.
	return describe(ctx, from, `SELECT * FROM unnest((SELECT $1::bigint[])) WITH ORDINALITY`, models.Array[int64](keys))
}

// describe is summaries for a query that gives each key with its place in the order.
// Each LIMIT keeps its join a probe of an index, whatever the statistics say.
func describe(ctx context.Context, from repo.Reader, keys string, args ...any) ([]*api.Summary, error) {
	query := `
		SELECT asked.id, c.name, c.level, c.primary_class, c.zone, coalesce(m.guild_id, 0), coalesce(g.name, ''), coalesce(m.rank, ''),
			CASE WHEN h.lapses_at > now() THEN k.host_id ELSE 0 END,
			CASE WHEN h.lapses_at > now() THEN now() ELSE greatest(h.lapses_at,
				coalesce(k.online_at, CASE WHEN k.epoch <> 0 AND NOT k.for_edit THEN to_timestamp(k.epoch / 1e6) END)) END
		FROM (` + keys + `) AS asked (id, place)
		CROSS JOIN LATERAL (SELECT name, level, primary_class, zone, deleted_at FROM realm.characters WHERE id = asked.id LIMIT 1) AS c
		CROSS JOIN LATERAL (SELECT host_id, epoch, online_at, for_edit FROM realm.keys WHERE id = asked.id LIMIT 1) AS k
		LEFT JOIN LATERAL (SELECT lapses_at FROM realm.hosts WHERE id = k.host_id AND k.host_id <> 0 AND NOT k.for_edit LIMIT 1) AS h ON true
		LEFT JOIN LATERAL (SELECT guild_id, rank FROM realm.guild_members WHERE character_id = asked.id LIMIT 1) AS m ON true
		LEFT JOIN LATERAL (SELECT name FROM realm.guilds WHERE id = m.guild_id LIMIT 1) AS g ON true
		WHERE c.deleted_at IS NULL ORDER BY place`
	return repo.Read(ctx, from, func(db *gorm.DB) (found []*api.Summary, _ error) {
		rows, err := db.Raw(query, args...).Rows()
		if err != nil {
			return nil, err
		}
		defer rows.Close()
		for rows.Next() {
			s := &api.Summary{}
			var lastOnline *time.Time
			if err := rows.Scan(&s.Key, &s.Name, &s.Level, &s.Class, &s.Zone, &s.Guild, &s.GuildName, &s.GuildRank, &s.Host, &lastOnline); err != nil {
				return nil, err
			}
			s.LastOnline = api.OptionalTime(lastOnline)
			found = append(found, s)
		}
		return found, rows.Err()
	})
}
