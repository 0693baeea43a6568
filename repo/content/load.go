package content

import (
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/models/content"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/internal/bulk"
)

// chunkSize is how many definitions one statement writes, and so how often progress is reported.
const chunkSize = 2000

var (
	kinds       = bulk.Of[content.Kind]()
	definitions = bulk.Of[content.Definition]()
	templates   = bulk.Of[content.Template]()
)

// Load makes the stored content equal to a set, and writes only the definitions that differ.
// It tells progress how many of them it has written.
func Load(tx repo.Tx, set *content.Set, progress func(done, total int)) (*Report, error) {
	// Loads take turns. Readers are not held up.
	if err := tx.Exec(`SET LOCAL lock_timeout = '15s'; LOCK content.kinds IN EXCLUSIVE MODE`).Error; err != nil {
		return nil, err
	}
	report, err := Compare(tx, set)
	if err != nil {
		return nil, err
	}
	done := 0
	for chunk := range slices.Chunk(report.writes, chunkSize) {
		batch := &pgx.Batch{}
		definitions.Upsert(batch, chunk)
		if err := tx.Send(batch); err != nil {
			return nil, err
		}
		done += len(chunk)
		progress(done, len(report.writes))
	}

	batch := &pgx.Batch{}
	for _, kind := range report.Kinds {
		for ids := range slices.Chunk(kind.Removed, chunkSize) {
			batch.Queue(`DELETE FROM content.definitions WHERE kind = $1 AND id = ANY($2)`, kind.Kind, ids)
		}
	}
	batch.Queue(`DELETE FROM content.kinds`)
	kinds.Insert(batch, set.Kinds)
	batch.Queue(`DELETE FROM content.templates`)
	templates.Insert(batch, set.Templates)
	return report, tx.Send(batch)
}
