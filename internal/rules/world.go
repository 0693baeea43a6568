package rules

import (
	"cmp"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

var worldRules = []rule{
	ruleFor((*Workspace).deleteWorld, func(w *Workspace, r *api.DeleteWorldRequest) { w.Holdings.want(api.WorldKey(r.World)) }),
}

func (w *Workspace) createWorld(id int64, name string) {
	if !w.isNew(id) { // This transaction has deleted it.
		w.putOff(id)
	}
	w.addKey(id, realm.KindWorld)
	w.Worlds = append(w.Worlds, &realm.World{ID: id, Name: name})
}

func (w *Workspace) deleteWorld(request *api.DeleteWorldRequest) *api.Refusal {
	id := api.WorldKey(request.World)
	if w.Key(id) == nil {
		return api.RefuseKey(api.Code_NOT_FOUND, id, "there is no world %q", request.World).In("world")
	}
	if refusal := cmp.Or(w.FindFree(id, realm.KindWorld), w.checkReservation(w.Key(id), 0)); refusal != nil {
		return refusal.In("world")
	}
	if w.isNew(id) {
		w.putOff(id)
	}
	w.Erase([]int64{id}, "world deleted")
	return nil
}

// putOff leaves the change for the next transaction, as if the key were locked. A world's key follows from its name,
// so one transaction could otherwise end it and make it again, which would be written as an update that keeps its old rows.
func (w *Workspace) putOff(id int64) { w.lockedKey = cmp.Or(w.lockedKey, id) }
