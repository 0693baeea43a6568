package realm

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/repo"
)

// A rank adds up all the ranges of an index and counts within one, so neither may grow without bound.
const (
	rangeSize    = 512 // of the pieces that a range is cut into, once it has twice as many entries
	minRangeSize = 64  // a smaller range joins the one before it
)

// fold is one statement, so that it cuts a range by the very entries that it has counted. For that it takes all
// of an index's changes. A small range joins the one before it by leaving its size behind as a change.
const fold = `
	WITH folded AS (
		DELETE FROM realm.index_changes WHERE name = ANY (ARRAY(SELECT name FROM realm.index_changes ORDER BY id LIMIT $1))
		RETURNING name, scores, arrivals, sizes),
	touched AS (
		SELECT c.name, r.score, r.arrival, (r.size + sum(c.size))::bigint AS size, r.size + sum(c.size) < CASE r.arrival WHEN 0 THEN 1 ELSE $3::int END AS small
		FROM (SELECT name, unnest(scores) AS score, unnest(arrivals) AS arrival, unnest(sizes) AS size FROM folded) AS c,
			realm.index_range_at(c.name, c.score, c.arrival) AS r
		GROUP BY c.name, r.score, r.arrival, r.size),
	removed AS (
		DELETE FROM realm.index_ranges AS r USING touched AS t
		WHERE small AND r.name = t.name AND r.score = ANY (ARRAY[t.score]) AND r.arrival = ANY (ARRAY[t.arrival])),
	left_behind AS (
		INSERT INTO realm.index_changes (name, scores, arrivals, sizes)
		SELECT name, array_agg(score), array_agg(arrival), array_agg(size) FROM touched WHERE small AND size > 0 GROUP BY name),
	stored AS (
		INSERT INTO realm.index_ranges (name, score, arrival, size)
		SELECT name, score, arrival, CASE WHEN size < 2 * $2::int THEN size ELSE $2 + size % $2 END FROM touched WHERE NOT small
		UNION ALL
		SELECT name, e.score, e.arrival, $2 FROM touched AS t, LATERAL (
			SELECT score, arrival, row_number() OVER (ORDER BY score, arrival) - 1 AS before FROM realm.index_entries
			WHERE name = t.name AND NOT hidden AND score IS NOT NULL AND (score, arrival) >= (t.score, t.arrival)
			ORDER BY score, arrival LIMIT t.size) AS e
		WHERE size >= 2 * $2 AND before >= $2 AND (size - before) % $2 = 0
		ON CONFLICT (name, score, arrival) DO UPDATE SET size = excluded.size)
	SELECT count(*) FROM folded`

// FoldIndexChanges brings the ranges of the indexes with the oldest limit changes up to date, and returns how many changes that took.
// Ranks are exact without it, but grow slower.
func (s *Store) FoldIndexChanges(ctx context.Context, limit int) (int, error) {
	return s.sweepAlone(ctx, `realm.index_changes`, `ORDER BY id`, fold, limit, rangeSize, minRangeSize)
}

// emptyDropped waits for no save. One that began before the drop may still add an entry,
// so an index counts as emptied only when no such transaction can be left.
const emptyDropped = `
	WITH dropped AS (SELECT name, dropped_at FROM realm.dropped_indexes WHERE NOT emptied ORDER BY dropped_at),
	found AS (
		SELECT e.key_id, e.name FROM dropped AS d, LATERAL (
			(SELECT key_id, name FROM realm.index_entries WHERE name = d.name AND score IS NOT NULL ORDER BY hidden, score LIMIT $1)
			UNION ALL
			(SELECT key_id, name FROM realm.index_entries WHERE split_part(name, '#', 1) = d.name AND (text <> '' OR score IS NULL) ORDER BY text LIMIT $1)
		) AS e LIMIT $1),
	deleted AS (
		DELETE FROM realm.index_entries WHERE ctid = ANY (ARRAY(SELECT free.ctid FROM found, LATERAL (
			SELECT ctid FROM realm.index_entries WHERE key_id = found.key_id AND name = found.name FOR UPDATE SKIP LOCKED) AS free))
		RETURNING 1),
	finished AS (
		UPDATE realm.dropped_indexes SET emptied = true
		WHERE NOT emptied AND dropped_at < now() - interval '1 minute' AND NOT EXISTS (SELECT FROM found))
	SELECT count(*) FROM deleted`

// EmptyDroppedIndexes deletes up to limit entries of dropped indexes, which nothing shows any more, and returns how many.
func (s *Store) EmptyDroppedIndexes(ctx context.Context, limit int) (int, error) {
	return s.sweepAlone(ctx, `realm.dropped_indexes`, `WHERE NOT emptied`, emptyDropped, limit)
}

// sweepAlone runs a statement that gives a count, if some clauses find work in a table and no other node is at it.
func (s *Store) sweepAlone(ctx context.Context, table, clauses, statement string, args ...any) (done int, err error) {
	err = s.db.Pipeline(ctx, repo.Writing, func(sender repo.Sender) (*pgx.Batch, error) {
		var ours bool
		first, last := &pgx.Batch{}, &pgx.Batch{}
		each(first, `SELECT pg_try_advisory_xact_lock('`+table+`'::regclass::oid::bigint) FROM (SELECT FROM `+table+` `+clauses+` LIMIT 1) AS work`,
			nil, []any{&ours}, func() {})
		err := sender.Send(first)
		if ours {
			each(last, statement, args, []any{&done}, func() {})
		}
		return last, err
	})
	return done, err
}
