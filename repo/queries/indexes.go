package queries

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// An indexRow is a row of an answer, with what orders it among those of its score.
type indexRow struct {
	*api.IndexRow
	arrival int64
}

func (r indexRow) position() position { return position{r.GetScore(), r.arrival} }

// FindKeys lists the keys that have an entry with some text.
func (s Service) FindKeys(ctx context.Context, request *api.FindKeysRequest) (*api.IndexPage, error) {
	var after int64
	if refusal := cmp.Or(request.Validate(), readIndexCursor(request.After, &after)); refusal != nil {
		return nil, refusal
	}
	limit := int(cmp.Or(request.Limit, api.DefaultPageSize))
	var rows []indexRow
	err := s.readIndex(ctx, request.Index, func(batch *pgx.Batch) {
		queueIndexRows(batch, &rows, `SELECT DISTINCT ON (key_id) key_id, text, score, arrival FROM realm.index_entries
			WHERE split_part(name, '#', 1) = $1 AND text = $2 AND text <> '' AND key_id > $3 AND NOT hidden
			ORDER BY key_id, score LIMIT $4`, request.Index, request.Text, after, limit+1)
	}, nil)
	if err != nil {
		return nil, err
	}
	page := &api.IndexPage{}
	if len(rows) > limit {
		rows, page.Next = rows[:limit], indexCursor(rows[limit-1].Key)
	}
	return s.fillIndexPage(ctx, page, rows)
}

// readIndex reads one moment of an index in two steps. The second, if any, can use what the first has read.
func (s Service) readIndex(ctx context.Context, index string, first, second func(*pgx.Batch)) error {
	var dropped bool
	err := s.db.Pipeline(ctx, repo.Reading, func(sender repo.Sender) (*pgx.Batch, error) {
		batch := &pgx.Batch{}
		batch.Queue(`SELECT EXISTS (SELECT FROM realm.dropped_indexes WHERE name = $1)`, index).
			QueryRow(func(row pgx.Row) error { return row.Scan(&dropped) })
		if first(batch); second == nil {
			return batch, nil
		}
		err, last := sender.Send(batch), &pgx.Batch{}
		if err == nil && !dropped {
			second(last)
		}
		return last, err
	})
	if err == nil && dropped {
		return api.Refuse(api.Code_INDEX_DROPPED, "index", "%q has been dropped for good: use a new name", index)
	}
	return err
}

// queueIndexRows queues a query for keys, texts, scores and arrivals.
func queueIndexRows(batch *pgx.Batch, into *[]indexRow, query string, args ...any) {
	batch.Queue(query, args...).Query(func(rows pgx.Rows) (err error) {
		*into, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (indexRow, error) {
			r := indexRow{IndexRow: &api.IndexRow{}}
			err := row.Scan(&r.Key, &r.Text, &r.Score, &r.arrival)
			return r, err
		})
		return err
	})
}

// fillIndexPage puts rows on a page, and says who each key is. One that has been deleted since it was read is left out.
func (s Service) fillIndexPage(ctx context.Context, page *api.IndexPage, rows []indexRow) (*api.IndexPage, error) {
	if len(rows) == 0 {
		return page, nil
	}
	keys, unknown := make([]int64, len(rows)), make(map[int64]*api.IndexRow, len(rows))
	for i, row := range rows {
		keys[i], unknown[row.Key], page.Rows = row.Key, row.IndexRow, append(page.Rows, row.IndexRow)
	}
	characters, err := summaries(ctx, s.db, keys)
	for _, summary := range characters {
		unknown[summary.Key].Summary = summary
		delete(unknown, summary.Key)
	}
	if err != nil || len(unknown) == 0 {
		return page, err
	}
	type other struct {
		ID   int64
		Name string
	}
	others, err := repo.Scan[[]other](ctx, s.db, `SELECT id, (SELECT name FROM realm.guilds WHERE id = k.id) FROM realm.keys AS k WHERE id = ANY (?) AND kind <> ?`,
		models.Array[int64](slices.DeleteFunc(keys, func(key int64) bool { return unknown[key] == nil })), realm.KindDeleted)
	for _, key := range others {
		unknown[key.ID].GuildName = key.Name
		delete(unknown, key.ID)
	}
	page.Rows = slices.DeleteFunc(page.Rows, func(row *api.IndexRow) bool { return unknown[row.Key] != nil })
	return page, err
}

func indexCursor(numbers ...int64) (cursor []byte) {
	for _, number := range numbers {
		cursor = binary.BigEndian.AppendUint64(cursor, uint64(number))
	}
	return cursor
}

// readIndexCursor leaves the numbers as they are if there is no cursor.
func readIndexCursor(cursor []byte, numbers ...*int64) *api.Refusal {
	if len(cursor) == 0 {
		return nil
	}
	if len(cursor) != 8*len(numbers) {
		return api.Refuse(api.Code_INVALID, "after", "is not the `next` of a page from this call")
	}
	for i, number := range numbers {
		*number = int64(binary.BigEndian.Uint64(cursor[8*i:]))
	}
	return nil
}
