package realm

import (
	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
)

// indexTable stores index entries. Unlike the other maps, it knows when a value last changed, and leaves some names out.
type indexTable struct{}

// notDropped holds for an entry e whose index has not been dropped. Every writer passes through it,
// so neither a host that still has the entry, nor a restore or an import, brings one back.
const notDropped = `NOT EXISTS (SELECT FROM realm.dropped_indexes AS d WHERE d.name = split_part(e.name, '#', 1) OFFSET 0)`

func (indexTable) readEntries(batch *pgx.Batch, facts *rules.Facts) {
	readEntries(batch, facts, &api.IndexEntryMap, `realm.index_entries`, `0`)
}

func (indexTable) load(batch *pgx.Batch, l *loader) {
	var key int64
	var name, text string
	var score *int64
	each(batch, `SELECT key_id, name, text, score FROM realm.index_entries AS e WHERE key_id = ANY($1) AND `+notDropped,
		[]any{l.all}, []any{&key, &name, &text, &score},
		func() { api.IndexEntryMap.Put(l.snapshots[key].Data, name, &api.IndexEntry{Text: text, Score: score}) })
}

func (indexTable) write(batch *pgx.Batch, changes []rules.PartChange) {
	var keys, goneKeys []int64
	var names, texts, goneNames []string
	var scores []*int64
	for _, change := range changes {
		for name, entry := range change.Data.GetIndexEntries() {
			if entry == nil {
				entry = &api.IndexEntry{}
			}
			keys, names, texts, scores = append(keys, change.Key), append(names, name), append(texts, entry.Text), append(scores, entry.Score)
		}
		for _, name := range change.Removed.GetIndexEntries() {
			if api.CheckLabel("", name) == nil { // no other name can be stored, or even be sent
				goneKeys, goneNames = append(goneKeys, change.Key), append(goneNames, name)
			}
		}
	}
	if len(keys) > 0 {
		batch.Queue(`INSERT INTO realm.index_entries AS t (key_id, name, text, score)
			SELECT * FROM (SELECT unnest($1::bigint[]), unnest($2::text[]) AS name, unnest($3::text[]), unnest($4::bigint[])) AS e WHERE `+notDropped+`
			ON CONFLICT (key_id, name) DO UPDATE SET text = excluded.text, score = excluded.score,
				arrival = CASE WHEN t.score = excluded.score THEN t.arrival ELSE excluded.arrival END
			WHERE (t.text, t.score) IS DISTINCT FROM (excluded.text, excluded.score)`, keys, names, texts, scores)
	}
	if len(goneKeys) > 0 {
		batch.Queue(`DELETE FROM realm.index_entries AS t USING unnest($1::bigint[], $2::text[]) AS u (key_id, name)
			WHERE t.key_id = ANY (ARRAY[u.key_id]) AND t.name = ANY (ARRAY[u.name])`, goneKeys, goneNames)
	}
}

// writeIndexes drops indexes, and hides or shows the entries of characters that were deleted or brought back.
func writeIndexes(batch *pgx.Batch, w *rules.Workspace) {
	if len(w.DroppedIndexes) > 0 {
		batch.Queue(`INSERT INTO realm.dropped_indexes (name) SELECT unnest($1::text[]) ORDER BY 1 ON CONFLICT DO NOTHING`, w.DroppedIndexes)
	}
	changes := rules.ChangesOf(&w.Characters)
	for i, character := range changes.After {
		if hidden := character.DeletedAt != nil; hidden || changes.Before[i].DeletedAt != nil {
			batch.Queue(`UPDATE realm.index_entries SET hidden = $2 WHERE key_id = $1`, character.ID, hidden)
		}
	}
}
