package content

import (
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
)

// ReadTemplates queues a query for the templates with these ids, if there are any, and calls found for each that exists.
func ReadTemplates(batch *pgx.Batch, ids []string, found func(id string, start *api.Data)) {
	if len(ids) == 0 {
		return
	}
	batch.Queue(`SELECT id, data FROM content.templates WHERE id = ANY($1)`, ids).Query(func(rows pgx.Rows) error {
		var id string
		var wire []byte
		_, err := pgx.ForEachRow(rows, []any{&id, &wire}, func() error {
			start := &api.Data{}
			if err := start.UnmarshalVT(wire); err != nil {
				return fmt.Errorf("template %q is damaged, so load the content again: %w", id, err)
			}
			found(id, start)
			return nil
		})
		return err
	})
}
