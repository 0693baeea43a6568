// Package content is the repository of a game's definitions. A load replaces them all at once,
// and readers see the old ones until it commits.
package content

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/content"
	"github.com/nexus/nexus/repo"
)

// pageBytes ends a page early. With the definition that passes it, a page is within gRPC's usual 4 MiB.
const pageBytes = 2 << 20

// A Catalog reads the stored content. It implements api.ContentServiceHandler.
type Catalog struct{ db *repo.DB }

// NewCatalog returns the catalog of a database.
func NewCatalog(db *repo.DB) Catalog { return Catalog{db} }

// GetContentVersion returns the content's version and its kinds.
func (c Catalog) GetContentVersion(ctx context.Context, _ *api.GetContentVersionRequest) (summary *api.ContentVersion, err error) {
	err = c.read(ctx, func(_ *gorm.DB, kinds []*content.Kind) error {
		summary = Summary(kinds)
		return nil
	})
	return summary, err
}

// Summary converts kinds to their message.
func Summary(kinds []*content.Kind) *api.ContentVersion {
	summary := &api.ContentVersion{Version: content.Version(kinds)}
	for _, kind := range kinds {
		summary.Kinds = append(summary.Kinds, &api.ContentKind{Name: kind.Name, Version: kind.Version, Definitions: kind.Definitions})
	}
	return summary
}

// GetDefinition returns one definition.
func (c Catalog) GetDefinition(ctx context.Context, r *api.GetDefinitionRequest) (*api.Definition, error) {
	if refusal := r.Validate(); refusal != nil {
		return nil, refusal
	}
	var row content.Definition
	err := c.read(ctx, func(db *gorm.DB, kinds []*content.Kind) error {
		if err := checkKind(kinds, r.Kind); err != nil {
			return err
		}
		return db.Where("kind = ? AND id = ?", r.Kind, r.Id).Find(&row).Error
	})
	if err == nil && row.ID == "" {
		err = api.Refuse(api.Code_NOT_FOUND, "id", "%s has no definition %q", r.Kind, r.Id)
	}
	if err != nil {
		return nil, err
	}
	return &api.Definition{Id: row.ID, Json: row.Body}, nil
}

// ListDefinitions returns a page of one kind.
func (c Catalog) ListDefinitions(ctx context.Context, r *api.ListDefinitionsRequest) (*api.DefinitionPage, error) {
	if refusal := r.Validate(); refusal != nil {
		return nil, refusal
	}
	page := &api.DefinitionPage{}
	var rows []struct {
		ID, Body string
		More     bool
	}
	err := c.read(ctx, func(db *gorm.DB, kinds []*content.Kind) error {
		if page.Version = content.Version(kinds); r.Version != "" && r.Version != page.Version {
			return api.Refuse(api.Code_VERSION_CONFLICT, "version", "other content has been loaded since: start again from the first page")
		}
		if err := checkKind(kinds, r.Kind); err != nil {
			return err
		}
		// Just after a load the statistics are stale, and a plan that sorts would read the whole kind for every page.
		if err := db.Exec(`SET LOCAL enable_sort = off`).Error; err != nil {
			return err
		}
		return db.Raw(`SELECT id, body, more FROM (
				SELECT id, body, lead(id) OVER listing IS NOT NULL AS more, sum(octet_length(body)) OVER listing - octet_length(body) AS before
				FROM content.definitions WHERE kind = ? AND id > ? WINDOW listing AS (ORDER BY id ROWS UNBOUNDED PRECEDING) ORDER BY id LIMIT ?
			) WHERE before < ? ORDER BY id`, r.Kind, r.After, cmp.Or(r.Limit, api.DefaultPageSize), pageBytes).Scan(&rows).Error
	})
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		page.Definitions = append(page.Definitions, &api.Definition{Id: row.ID, Json: row.Body})
	}
	if last := len(rows) - 1; last >= 0 && rows[last].More {
		page.Next = rows[last].ID
	}
	return page, nil
}

// read runs queries on the content of one moment.
func (c Catalog) read(ctx context.Context, query func(*gorm.DB, []*content.Kind) error) error {
	return c.db.View(ctx, func(tx repo.Tx) error {
		var kinds []*content.Kind
		if err := tx.Order("name").Find(&kinds).Error; err != nil {
			return err
		}
		return query(tx.DB, kinds)
	})
}

func checkKind(kinds []*content.Kind, name string) error {
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	switch {
	case len(names) == 0:
		return api.Refuse(api.Code_NOT_FOUND, "kind", "no content is loaded: run `nexus content load`")
	case !slices.Contains(names, name):
		return api.Refuse(api.Code_NOT_FOUND, "kind", "there is no kind %q: choose from %s", name, strings.Join(names, ", "))
	}
	return nil
}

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
