package realm

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/repo"
)

// deliverable lists the messages that the host called waiting.id may have now, as m, with a character's claim as k.
//
// A sender does not lock its recipient, so it may file a message under a host that the character has just left.
// Until a sweep has refiled that one, the character's later messages wait behind it.
// A plain equality on the host would let the planner walk all hosts' messages by their ids.
const deliverable = `realm.messages AS m LEFT JOIN LATERAL (
		SELECT epoch FROM realm.keys WHERE m.character_id <> 0 AND id = m.character_id AND host_id + 0 = m.host_id AND NOT for_edit
		AND NOT EXISTS (SELECT FROM realm.messages WHERE character_id <> 0 AND character_id = m.character_id AND host_id < m.host_id)
		AND NOT EXISTS (SELECT FROM realm.messages WHERE character_id <> 0 AND character_id = m.character_id AND host_id > m.host_id)
		LIMIT 1) AS k ON true
	WHERE m.host_id = ANY (ARRAY[waiting.id]) AND (m.character_id = 0 OR k.epoch IS NOT NULL)`

// deliveryBytes is about how much data one pulse's reply carries.
const deliveryBytes = 1 << 20

// Messages returns the first messages that wait for a host. One sender's transactions follow each other, so their ids are in order.
func (h *Hosts) Messages(ctx context.Context, host int64) (found []*api.Delivery, _ error) {
	err := h.db.Urgent().Pipeline(ctx, repo.Reading, func(repo.Sender) (*pgx.Batch, error) {
		batch := &pgx.Batch{}
		var id, epoch, to, from int64
		var topic string
		var data []byte
		found = nil
		each(batch, `SELECT page.id, epoch, recipient, sender_id, topic, data FROM (VALUES ($1::bigint)) AS waiting (id) CROSS JOIN LATERAL (
				SELECT m.id, coalesce(k.epoch, 0) AS epoch, m.character_id + m.guild_id AS recipient, m.sender_id, m.topic, m.data,
					sum(coalesce(length(m.data), 0)) OVER (ORDER BY m.host_id, m.id ROWS UNBOUNDED PRECEDING) AS bytes
				FROM `+deliverable+` ORDER BY m.host_id, m.id LIMIT $2) AS page
			WHERE bytes <= $3 ORDER BY page.id`,
			[]any{host, api.MaxDeliveries, deliveryBytes}, []any{&id, &epoch, &to, &from, &topic, &data}, func() {
				found = append(found, &api.Delivery{Id: id, Epoch: epoch, Message: &api.Message{To: to, From: from, Topic: topic, Data: data}})
			})
		return batch, nil
	})
	return found, err
}

// DropSeen deletes messages that a host has seen. It is apart from the pulse's transaction, which waits for no round.
func (h *Hosts) DropSeen(ctx context.Context, host int64, seen []int64) error {
	if refusal := api.CheckSeenMessages(seen); refusal != nil || len(seen) == 0 {
		return refusal.Err()
	}
	return h.db.Urgent().Transact(ctx, func(tx repo.Tx) error {
		return deleteMessages(tx, `id = ANY ($1) AND host_id + 0 = $2`, models.Array[int64](seen), host)
	})
}

// EraseMessages deletes what waits for these characters or guilds, or comes from them.
func EraseMessages(tx repo.Tx, keys models.Array[int64]) error {
	return deleteMessages(tx, `character_id = ANY ($1) OR guild_id = ANY ($1) OR sender_id = ANY ($1)`, keys)
}

func deleteMessages(tx repo.Tx, where string, values ...any) error {
	return tx.Exec(`DELETE FROM realm.messages WHERE id = ANY (ARRAY(SELECT id FROM realm.messages WHERE `+where+` ORDER BY id + 0 FOR UPDATE))`, values...).Error
}

// SweepMessages refiles messages that missed their character's handoff, and deletes those of offline characters and
// of hosts that have lapsed or ended. It also tells this node which hosts have a full backlog.
func (s *Store) SweepMessages(ctx context.Context, limit int) (int, error) {
	var full []int64
	var host, waiting, total int64
	err := s.db.Pipeline(ctx, repo.Reading, func(repo.Sender) (*pgx.Batch, error) {
		batch := &pgx.Batch{}
		each(batch, `SELECT host_id, count(*) FROM realm.messages GROUP BY host_id`, nil, []any{&host, &waiting}, func() {
			if total += waiting; waiting >= api.MaxBacklog {
				full = append(full, host)
			}
		})
		return batch, nil
	})
	if err != nil {
		return 0, err
	}
	if s.messageLimits.refresh(full); total == 0 {
		return 0, nil
	}
	// Deletions go uncounted, so this asks for no second run: the next is soon enough.
	return 0, s.db.Pipeline(ctx, repo.Writing, func(repo.Sender) (*pgx.Batch, error) {
		batch := &pgx.Batch{}
		batch.Queue(`WITH waiting AS MATERIALIZED (
			SELECT m.id, coalesce(live.id, 0) AS next FROM realm.messages AS m
			LEFT JOIN LATERAL (SELECT id FROM realm.hosts WHERE NOT ended AND (lapses_at > now() OR NOT $1) AND id = CASE
				WHEN m.character_id = 0 THEN m.host_id ELSE (SELECT `+home+` FROM realm.keys AS k WHERE id = m.character_id) END LIMIT 1) AS live ON true
			WHERE m.host_id > 0 AND live.id IS DISTINCT FROM m.host_id LIMIT $2 FOR UPDATE OF m SKIP LOCKED), `+refile, s.db.SteadyFor(s.options.Lease), limit)
		return batch, nil
	})
}
