package realm

import (
	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/realm"
)

var componentTable = mapTables[0].(mapTable[realm.Component, *realm.Component, *api.Component])

// showsMore reports whether a selection screen asks for items or components.
func showsMore(list *api.ListCharactersRequest) bool {
	return len(list.GetSlots()) > 0 || list.GetSlotPrefix() != "" || len(list.GetComponents()) > 0
}

// loadForSelection returns outlines that no other request shares, with the items and components that this one names.
func loadForSelection(batch *pgx.Batch, characters []*realm.Key, list *api.ListCharactersRequest) []*api.Snapshot {
	l := newLoader(outline)
	snapshots := l.addAll(characters)
	l.queue(batch)
	items.Select(batch, func(row *realm.Item) {
		data := l.snapshots[row.HolderID].Data
		data.Items = append(data.Items, rules.FillItem(&api.Item{}, row))
	}, `WHERE holder_id = ANY($1) AND parent_id = 0 AND (slot = ANY($2) OR starts_with(slot, nullif($3, '')))`, l.all, list.Slots, list.SlotPrefix)
	componentTable.table.Select(batch, func(row *realm.Component) {
		componentTable.Put(l.snapshots[row.KeyID].Data, row.Name, componentTable.value(row))
	}, `WHERE key_id = ANY($1) AND name = ANY($2)`, l.all, list.Components)
	return snapshots
}
