package queries

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
)

// A position is a place in a ranking. No two entries have the same one.
type position struct{ score, arrival int64 }

// ListRanking lists keys by score.
func (s Service) ListRanking(ctx context.Context, request *api.ListRankingRequest) (*api.IndexPage, error) {
	after := position{score: math.MaxInt64}
	if request.Ascending {
		after.score = math.MinInt64
	}
	if refusal := cmp.Or(request.Validate(), readIndexCursor(request.After, &after.score, &after.arrival)); refusal != nil {
		return nil, refusal
	}
	limit := int(cmp.Or(request.Limit, api.DefaultPageSize))
	var rows []indexRow
	var ahead, total int64
	err := s.readIndex(ctx, request.Index, func(batch *pgx.Batch) {
		queueIndexRows(batch, &rows, walk(request.Ascending, true), request.Index, after.score, after.arrival, limit+1)
		if len(request.After) > 0 {
			queueCountAhead(batch, request.Index, request.Ascending, position{after.score, min(after.arrival, math.MaxInt64-1) + 1}, &ahead, &total)
		}
	}, nil)
	if err != nil {
		return nil, err
	}
	page := &api.IndexPage{}
	if len(rows) > limit {
		last := rows[limit-1].position()
		rows, page.Next = rows[:limit], indexCursor(last.score, last.arrival)
	}
	return s.fillIndexPage(ctx, page, ranked(rows, ahead))
}

// GetRank gives a key's rank, between its neighbours.
func (s Service) GetRank(ctx context.Context, request *api.GetRankRequest) (*api.IndexPage, error) {
	if refusal := request.Validate(); refusal != nil {
		return nil, refusal
	}
	page := &api.IndexPage{}
	var better, own, worse []indexRow
	var ahead int64
	err := s.readIndex(ctx, request.Index, func(batch *pgx.Batch) {
		queueIndexRows(batch, &own, scoresOfKeys, request.Index, []int64{request.Key})
	}, func(batch *pgx.Batch) {
		var at position
		if len(own) > 0 {
			at = own[0].position()
		}
		queueCountAhead(batch, request.Index, request.Ascending, at, &ahead, &page.Total)
		if len(own) > 0 && request.Neighbours > 0 {
			queueIndexRows(batch, &better, walk(!request.Ascending, false), request.Index, at.score, at.arrival, request.Neighbours)
			queueIndexRows(batch, &worse, walk(request.Ascending, true), request.Index, at.score, at.arrival, request.Neighbours)
		}
	})
	if err != nil {
		return nil, err
	}
	slices.Reverse(better)
	return s.fillIndexPage(ctx, page, ranked(slices.Concat(better, own, worse), ahead-int64(len(better))))
}

// RankAmong ranks some keys among themselves.
func (s Service) RankAmong(ctx context.Context, request *api.RankAmongRequest) (*api.IndexPage, error) {
	if refusal := request.Validate(); refusal != nil {
		return nil, refusal
	}
	var rows []indexRow
	err := s.readIndex(ctx, request.Index, func(batch *pgx.Batch) {
		_, order := direction(request.Ascending)
		queueIndexRows(batch, &rows, scoresOfKeys+` ORDER BY score `+order+`, arrival`, request.Index, slices.Compact(slices.Sorted(slices.Values(request.Keys))))
	}, nil)
	if err != nil {
		return nil, err
	}
	return s.fillIndexPage(ctx, &api.IndexPage{}, ranked(rows, 0))
}

// The LIMIT keeps the planner from looking for a key among all of an index's scores.
const scoresOfKeys = `SELECT key_id, text, score, arrival FROM unnest($2::bigint[]) AS asked (id),
	LATERAL (SELECT * FROM realm.index_entries WHERE key_id = asked.id AND name = $1 LIMIT 1) AS e WHERE score IS NOT NULL AND NOT hidden`

// ranked numbers rows that follow so many others.
func ranked(rows []indexRow, ahead int64) []indexRow {
	for i, row := range rows {
		row.Rank = ahead + int64(i) + 1
	}
	return rows
}

func direction(rising bool) (beyond, order string) {
	if rising {
		return ">", "ASC"
	}
	return "<", "DESC"
}

// walk returns the query for the $4 entries of index $1 that follow the score $2 and arrival $3. It finds the next scores
// first, and then the entries of each. So one index serves every direction, and a changed score has only one to update.
func walk(scoresRise, arrivalsRise bool) string {
	nextScore, byScore := direction(scoresRise)
	nextArrival, byArrival := direction(arrivalsRise)
	return fmt.Sprintf(`
		WITH ranking AS NOT MATERIALIZED (SELECT key_id, text, score, arrival FROM realm.index_entries WHERE name = $1 AND NOT hidden)
		(SELECT * FROM ranking WHERE score = $2 AND arrival %[3]s $3 ORDER BY arrival %[4]s LIMIT $4)
		UNION ALL
		SELECT tied.* FROM (
			SELECT score, count(*) FROM (SELECT score FROM ranking WHERE score %[1]s $2 ORDER BY score %[2]s LIMIT $4) AS scores GROUP BY score) AS next,
			LATERAL (SELECT * FROM ranking WHERE score = next.score ORDER BY arrival %[4]s LIMIT next.count) AS tied
		ORDER BY score %[2]s, arrival %[4]s LIMIT $4`, nextScore, byScore, nextArrival, byArrival)
}

// countBelow gives the size of index $1, and how many of its entries are below the score $2 with each of the arrivals $3.
const countBelow = `
	WITH counts AS MATERIALIZED (SELECT score, arrival, size FROM realm.index_counts WHERE name = $1)
	SELECT (SELECT coalesce(sum(size), 0)::bigint FROM counts), ARRAY(
		SELECT (SELECT coalesce(sum(size), 0)::bigint FROM counts WHERE (score, arrival) < (r.score, r.arrival))
			+ (SELECT count(*) FROM realm.index_entries WHERE name = $1 AND NOT hidden AND score IS NOT NULL
				AND (score, arrival) >= (r.score, r.arrival) AND (score, arrival) < ($2, asked.arrival))
		FROM unnest($3::bigint[]) WITH ORDINALITY AS asked (arrival, n), realm.index_range_at($1, $2, asked.arrival) AS r ORDER BY n)`

// queueCountAhead counts the entries that rank before a position, and all of them.
func queueCountAhead(batch *pgx.Batch, index string, ascending bool, at position, ahead, total *int64) {
	arrivals := []int64{at.arrival}
	if !ascending {
		arrivals = append(arrivals, 0, math.MaxInt64)
	}
	batch.Queue(countBelow, index, at.score, arrivals).QueryRow(func(row pgx.Row) error {
		var below []int64
		if err := row.Scan(total, &below); err != nil {
			return err
		}
		if *ahead = below[0]; !ascending {
			tiedEarlier, higher := below[0]-below[1], *total-below[2]
			*ahead = higher + tiedEarlier
		}
		return nil
	})
}
