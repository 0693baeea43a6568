package realm

import (
	"github.com/jackc/pgx/v5"
	"gorm.io/gorm/schema"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo/internal/bulk"
)

// mapTables has a table for each of api.Maps. TestEveryFieldSurvivesCreateSaveAndMerge fails for one that is missing.
var mapTables = []anyMapTable{
	newMapTable(&api.ComponentMap, `octet_length(data)`, func(c *api.Component) *realm.Component {
		if c.GetJson() != "" {
			return &realm.Component{Version: c.Version, IsJSON: true, Data: []byte(c.Json)}
		}
		return &realm.Component{Version: c.GetVersion(), Data: c.GetData()}
	}, componentOf),

	indexTable{},

	newMapTable(&api.SkillGroupMap, `0`, func(g *api.SkillGroup) *realm.SkillGroup {
		return &realm.SkillGroup{XP: g.GetXp(), EarnedPoints: g.GetEarnedPoints(), AvailablePoints: g.GetAvailablePoints(), Skills: g.GetSkills()}
	}, func(row *realm.SkillGroup) *api.SkillGroup {
		return &api.SkillGroup{Xp: row.XP, EarnedPoints: row.EarnedPoints, AvailablePoints: row.AvailablePoints, Skills: row.Skills}
	}),

	newMapTable(&api.PetMap, `octet_length(data)`, func(p *api.Pet) *realm.Pet {
		return &realm.Pet{GivenName: p.GetName(), Species: p.GetSpecies(), Level: p.GetLevel(), Data: p.GetData()}
	}, func(row *realm.Pet) *api.Pet {
		return &api.Pet{Name: row.GivenName, Species: row.Species, Level: row.Level, Data: row.Data}
	}),

	newMapTable(&api.AbilityBarMap, `0`,
		func(bar *api.AbilityBar) *realm.AbilityBar { return &realm.AbilityBar{Abilities: bar.GetAbilities()} },
		func(row *realm.AbilityBar) *api.AbilityBar { return &api.AbilityBar{Abilities: row.Abilities} }),

	newMapTable(&api.UnlockMap, `octet_length(bits)`,
		func(set *api.Bitset) *realm.Unlock { return &realm.Unlock{Bits: set.GetBits()} },
		func(row *realm.Unlock) *api.Bitset { return &api.Bitset{Bits: row.Bits} }),
}

type anyMapTable interface {
	readEntries(batch *pgx.Batch, facts *rules.Facts)
	load(batch *pgx.Batch, l *loader)
	write(batch *pgx.Batch, changes []rules.PartChange)
}

type entryRow[M any] interface {
	*M
	Identity() *realm.Entry
}

// A mapTable stores one of a key's maps, with a row of the model M for each entry of type V.
type mapTable[M schema.Tabler, R entryRow[M], V api.Value[V]] struct {
	*api.Map[V]
	table *bulk.Table[M]
	size  string // api.AnyMap.Size in SQL
	row   func(V) R
	value func(R) V
}

func newMapTable[M schema.Tabler, R entryRow[M], V api.Value[V]](m *api.Map[V], size string, row func(V) R, value func(R) V) anyMapTable {
	return mapTable[M, R, V]{m, bulk.Of[M](), size, row, value}
}

func (m mapTable[M, R, V]) readEntries(batch *pgx.Batch, facts *rules.Facts) {
	readEntries(batch, facts, m.Map, m.table.Name(), m.size)
}

func readEntries(batch *pgx.Batch, facts *rules.Facts, m api.AnyMap, table, size string) {
	var ids []int64
	for _, wanted := range facts.Entries.Wanted() {
		if wanted.Map == m {
			ids = append(ids, wanted.Key)
		}
	}
	if len(ids) == 0 {
		return
	}
	var key int64
	var entry rules.Entry
	each(batch, `SELECT key_id, name, coalesce(`+size+`, 0) FROM `+table+` WHERE key_id = ANY($1)`, []any{ids}, []any{&key, &entry.Name, &entry.Size},
		func() { rules.Append(&facts.Entries, rules.KeyMap{Key: key, Map: m}, entry) })
}

func (m mapTable[M, R, V]) load(batch *pgx.Batch, l *loader) {
	ids := l.all
	if m.OnlyCharacters() {
		ids = l.byKind[realm.KindCharacter]
	}
	if len(ids) == 0 {
		return
	}
	m.table.Select(batch, func(row *M) {
		entry := R(row).Identity()
		m.Put(l.snapshots[entry.KeyID].Data, entry.Name, m.value(row))
	}, `WHERE key_id = ANY($1)`, ids)
}

func (m mapTable[M, R, V]) write(batch *pgx.Batch, changes []rules.PartChange) {
	var put, gone []*M
	for _, change := range changes {
		for name, value := range m.In(change.Data) {
			row := m.row(value)
			*row.Identity() = realm.Entry{KeyID: change.Key, Name: name}
			put = append(put, row)
		}
		for _, name := range m.Removed(change.Removed) {
			if api.CheckLabel("", name) == nil { // no other name can be stored, or even be sent
				row := R(new(M))
				*row.Identity() = realm.Entry{KeyID: change.Key, Name: name}
				gone = append(gone, row)
			}
		}
	}
	m.table.Upsert(batch, put)
	m.table.Delete(batch, gone)
}
