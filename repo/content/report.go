package content

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/content"
	"github.com/nexus/nexus/repo"
)

// A Report says how a set differs from what was stored.
type Report struct {
	Version  string     `json:"version"`
	Previous string     `json:"previous"`
	Kinds    []*Changes `json:"kinds"`
	// InUse is filled by CountUses.
	InUse []Use `json:"inUse"`

	writes  []*content.Definition
	retired []string // removed ids that no item definition has now
}

// Changes lists the ids that differ in one kind.
type Changes struct {
	Kind      string   `json:"kind"`
	Added     []string `json:"added"`
	Changed   []string `json:"changed"`
	Removed   []string `json:"removed"`
	Unchanged int      `json:"unchanged"`
}

// A Use counts the stored items whose definition is removed.
type Use struct {
	Definition string `json:"definition"`
	Items      int64  `json:"items"`
}

// Compare reports what loading a set would change.
func Compare(tx repo.Tx, set *content.Set) (*Report, error) {
	type name struct{ kind, id string }
	var before []*content.Kind
	stored := make(map[name]string, len(set.Definitions))
	batch := &pgx.Batch{}
	kinds.Select(batch, func(kind *content.Kind) { before = append(before, new(*kind)) }, `ORDER BY name`)
	definitions.Select(batch, func(d *content.Definition) { stored[name{d.Kind, d.ID}] = d.Body }, ``)
	if err := tx.Send(batch); err != nil {
		return nil, err
	}
	if err := set.CheckSkipped(before); err != nil {
		return nil, api.Refuse(api.Code_INVALID, "", "%v", err)
	}

	report := &Report{Version: content.Version(set.Kinds), Previous: content.Version(before), InUse: []Use{}}
	byKind := map[string]*Changes{}
	of := func(kind string) *Changes {
		if byKind[kind] == nil {
			byKind[kind] = &Changes{Kind: kind, Added: []string{}, Changed: []string{}, Removed: []string{}}
		}
		return byKind[kind]
	}
	items := map[string]bool{}
	for _, d := range set.Definitions {
		switch body, found := stored[name{d.Kind, d.ID}]; {
		case !found:
			of(d.Kind).Added, report.writes = append(of(d.Kind).Added, d.ID), append(report.writes, d)
		case body != d.Body:
			of(d.Kind).Changed, report.writes = append(of(d.Kind).Changed, d.ID), append(report.writes, d)
		default:
			of(d.Kind).Unchanged++
		}
		delete(stored, name{d.Kind, d.ID})
		if d.Kind == content.Items {
			items[d.ID] = true
		}
	}
	for gone := range stored {
		of(gone.kind).Removed = append(of(gone.kind).Removed, gone.id)
		// An item does not say which kind its definition is of, and a game may keep some outside Items.
		if gone.kind != content.Templates && !items[gone.id] {
			report.retired = append(report.retired, gone.id)
		}
	}
	for _, kind := range set.Kinds { // even one without definitions
		of(kind.Name)
	}
	report.Kinds = slices.SortedFunc(maps.Values(byKind), func(a, b *Changes) int { return cmp.Compare(a.Kind, b.Kind) })
	for _, kind := range report.Kinds {
		slices.Sort(kind.Removed)
	}
	return report, nil
}

// CountUses finds the removed definitions that stored items still have. It reads every item, since an
// index would slow every save. That can take longer than a transaction may, so it is no part of the load's.
func (r *Report) CountUses(ctx context.Context, db *repo.DB) error {
	if len(r.retired) == 0 {
		return nil
	}
	return db.Gorm(ctx).Raw(`SELECT definition, count(*) AS items FROM realm.items WHERE definition IN (SELECT unnest($1::text[]))
		GROUP BY definition ORDER BY definition COLLATE "C"`, &r.retired).Scan(&r.InUse).Error
}
