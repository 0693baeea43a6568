package rules

import (
	"cmp"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// A plot changes hands only under the locks of its own key and of both owners.
var plotRules = []rule{
	ruleFor((*Workspace).createPlot, func(w *Workspace, r *api.CreatePlotRequest) { w.Addresses.want(r.Address) }),
	ruleFor((*Workspace).givePlot, func(w *Workspace, r *api.GivePlotRequest) { w.Plots.want(r.Plot) }),
	ruleFor((*Workspace).deletePlot, func(w *Workspace, r *api.DeletePlotRequest) {
		w.Plots.want(r.Plot)
		w.Holdings.want(r.Plot)
		w.then(func() {
			if plot := w.Plots.get(r.Plot); plot != nil {
				w.Keys.want(plot.OwnerID)
			}
		})
	}),
}

func (w *Workspace) createPlot(create *api.CreatePlotRequest) *api.Refusal {
	if _, refusal := w.Find(create.Owner, realm.KindCharacter, realm.KindGuild); refusal != nil {
		return refusal.In("owner")
	}
	if other := w.Addresses.get(create.Address); other != 0 && !removed(&w.Keys, other) {
		return api.Refuse(api.Code_NAME_TAKEN, "address", "already has a plot")
	}
	id := w.newKey(realm.KindPlot)
	w.Addresses.set(create.Address, id)
	w.Plots.add(id, &realm.Plot{ID: id, Address: create.Address, OwnerID: create.Owner})
	w.answer.Key = id
	return nil
}

func (w *Workspace) givePlot(give *api.GivePlotRequest) *api.Refusal {
	plot, noPlot := rowOf(w, &w.Plots, give.Plot, realm.KindPlot)
	_, noRecipient := w.Find(give.To, realm.KindCharacter, realm.KindGuild)
	if refusal := cmp.Or(noPlot.In("plot"), noRecipient.In("to")); refusal != nil {
		return refusal
	}
	if w.Key(give.From) == nil || plot.OwnerID != give.From {
		return api.RefuseKey(api.Code_NOT_YOURS, give.From, "key %d does not own plot %d", give.From, give.Plot).In("from")
	}
	w.setOwner(plot, give.To)
	return nil
}

func (w *Workspace) setOwner(plot realm.Plot, owner int64) {
	plot.OwnerID = owner
	w.Plots.set(plot.ID, &plot)
}

func (w *Workspace) deletePlot(request *api.DeletePlotRequest) *api.Refusal {
	plot, missing := rowOf(w, &w.Plots, request.Plot, realm.KindPlot)
	if refusal := cmp.Or(missing, w.FindFree(request.Plot, realm.KindPlot)); refusal != nil {
		return refusal.In("plot")
	}
	owner, refusal := w.Find(plot.OwnerID, realm.KindCharacter, realm.KindGuild)
	if refusal != nil {
		return refusal
	}
	w.Plots.set(plot.ID, nil)
	if owner.Kind == realm.KindCharacter {
		return w.endIntoParcel(plot.ID, owner.ID, "plot")
	}
	if refusal := cmp.Or(w.FindFree(owner.ID, realm.KindGuild), w.moveEverything(plot.ID, owner.ID, nil)); refusal != nil {
		return refusal
	}
	w.removeKey(plot.ID)
	return nil
}

// plotsOf locks and returns the plots of a locked owner.
func (w *Workspace) plotsOf(owner int64) (plots []*realm.Plot) {
	ids := withChanged(w.PlotsOf.get(owner), &w.Plots, func(plot *realm.Plot) bool { return plot.OwnerID == owner })
	for _, id := range ids {
		w.Plots.want(id)
	}
	for _, id := range w.Lock(ids) {
		if plot := w.Plots.get(id); plot != nil && plot.OwnerID == owner {
			plots = append(plots, plot)
		}
	}
	return plots
}
