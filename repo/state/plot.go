package state

import (
	"cmp"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/bulk"
)

var plots = bulk.Of[realm.Plot]()

func (u *Unit) createPlot(create *api.CreatePlotRequest) (int64, *api.Refusal) {
	if _, refusal := u.Find(create.Owner, realm.KindCharacter, realm.KindGuild); refusal != nil {
		return 0, refusal.In("owner")
	}
	if u.count(&realm.Plot{}, "address = ?", create.Address) > 0 {
		return 0, api.Refuse(api.Code_NAME_TAKEN, "address", "already has a plot")
	}
	id := u.NewKey(realm.KindPlot)
	u.write(func(tx repo.Tx) error {
		return tx.Create(&realm.Plot{ID: id, Address: create.Address, OwnerID: create.Owner}).Error
	})
	return id, nil
}

func (u *Unit) givePlot(give *api.GivePlotRequest) *api.Refusal {
	_, noPlot := u.Find(give.Plot, realm.KindPlot)
	_, noHeir := u.Find(give.To, realm.KindCharacter, realm.KindGuild)
	if refusal := cmp.Or(noPlot.In("plot"), noHeir.In("to")); refusal != nil {
		return refusal
	}
	if u.Key(give.From) == nil || u.ownerOf(give.Plot) != give.From {
		return api.RefuseKey(api.Code_NOT_YOURS, give.From, "key %d does not own plot %d", give.From, give.Plot).In("from")
	}
	u.write(func(tx repo.Tx) error { return tx.Model(&realm.Plot{ID: give.Plot}).Update("owner_id", give.To).Error })
	return nil
}

func (u *Unit) deletePlot(plot int64) *api.Refusal {
	if refusal := u.FindFree(plot, realm.KindPlot); refusal != nil {
		return refusal.In("plot")
	}
	owner, refusal := u.Find(u.ownerOf(plot), realm.KindCharacter, realm.KindGuild)
	if refusal != nil {
		return refusal
	}
	if owner.Kind == realm.KindCharacter {
		return u.bequeath(plot, owner.ID, "plot")
	}
	if refusal := cmp.Or(u.FindFree(owner.ID, realm.KindGuild), u.Empty(plot, owner.ID, nil)); refusal != nil {
		return refusal
	}
	u.RemoveKey(plot)
	return nil
}

// ownerOf locks the plot's own row too, since disbanding a guild changes its owner without holding its key.
func (u *Unit) ownerOf(plot int64) (owner int64) {
	u.fail(u.Tx.Raw(`SELECT owner_id FROM realm.plots WHERE id = ? FOR NO KEY UPDATE`, plot).Scan(&owner).Error)
	return owner
}

func listPlots(list *api.ListPlotsRequest) (string, []any) {
	switch {
	case list.Owner != 0:
		return page(plots.Name(), `owner_id = $3`, list.After, list.Limit, list.Owner)
	case list.Address != "":
		return `SELECT id FROM realm.plots WHERE address = $1`, []any{list.Address}
	}
	return page(plots.Name(), `true`, list.After, list.Limit)
}

func (l *loader) loadPlots(batch *pgx.Batch, ids []int64) {
	plots.Select(batch, func(row *realm.Plot) {
		l.snapshots[row.ID].About = &api.Snapshot_Plot{Plot: &api.Plot{Address: row.Address, Owner: row.OwnerID}}
	}, `WHERE id = ANY($1)`, ids)
}
