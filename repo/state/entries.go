package state

import (
	"github.com/jackc/pgx/v5"
	"gorm.io/gorm/schema"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/bulk"
	"github.com/nexus/nexus/repo/state/rules"
)

// An entryTable stores one of a key's maps, a row for each entry, so that entries are dirty one by one.
type entryTable interface {
	readNames(batch *pgx.Batch, facts *rules.Facts)
	load(batch *pgx.Batch, l *loader)
	write(batch *pgx.Batch, dirt []rules.Dirt)
}

type entryRow[M any] interface {
	*M
	Identity() *realm.Entry
}

// entryMap is the entryTable of the model M, whose entries travel as V.
type entryMap[M schema.Tabler, R entryRow[M], V any] struct {
	name    rules.MapName
	table   *bulk.Table[M]
	ofState bool // only characters have it
	field   func(*api.Data) *map[string]V
	removed func(*api.Removed) []string
	row     func(V) *M
	value   func(*M) V
}

func readEntryNames(batch *pgx.Batch, facts *rules.Facts) {
	for _, table := range entryTables {
		table.readNames(batch, facts)
	}
}

func (m entryMap[M, R, V]) readNames(batch *pgx.Batch, facts *rules.Facts) {
	var ids []int64
	for _, wanted := range facts.Entries.Wanted() {
		if wanted.Map == m.name {
			ids = append(ids, wanted.Key)
		}
	}
	if len(ids) == 0 {
		return
	}
	var entry realm.Entry
	each(batch, `SELECT key_id, name FROM `+m.table.Name()+` WHERE key_id = ANY($1)`, []any{ids}, []any{&entry.KeyID, &entry.Name},
		func() { rules.Append(&facts.Entries, rules.EntryMap{Key: entry.KeyID, Map: m.name}, entry.Name) })
}

func (m entryMap[M, R, V]) load(batch *pgx.Batch, l *loader) {
	ids := l.all
	if m.ofState {
		ids = l.byKind[realm.KindCharacter]
	}
	if len(ids) == 0 {
		return
	}
	m.table.Select(batch, func(row *M) {
		entry := R(row).Identity()
		entries := m.field(l.snapshots[entry.KeyID].Data)
		if *entries == nil {
			*entries = map[string]V{}
		}
		(*entries)[entry.Name] = m.value(row)
	}, `WHERE key_id = ANY($1)`, ids)
}

func (m entryMap[M, R, V]) write(batch *pgx.Batch, dirt []rules.Dirt) {
	var rows []*M
	var goneKeys []int64
	var goneNames []string
	for _, d := range dirt {
		if d.Data != nil && (!m.ofState || d.Data.State != nil) {
			for name, value := range *m.field(d.Data) {
				row := m.row(value)
				*R(row).Identity() = realm.Entry{KeyID: d.Key, Name: name}
				rows = append(rows, row)
			}
		}
		for _, name := range m.removed(d.Removed) {
			if api.CheckLabel("", name) == nil { // no other name can be stored, or even be sent
				goneKeys, goneNames = append(goneKeys, d.Key), append(goneNames, name)
			}
		}
	}
	m.table.Upsert(batch, rows)
	if len(goneKeys) > 0 {
		batch.Queue(`DELETE FROM `+m.table.Name()+` AS t USING unnest($1::bigint[], $2::text[]) AS u (key_id, name)
			WHERE t.key_id = ANY (ARRAY[u.key_id]) AND t.name = u.name`, goneKeys, goneNames)
	}
}
