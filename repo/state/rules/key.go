package rules

import (
	"strings"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// Key locks a key and returns its row, or nil. The row must not be changed.
func (w *World) Key(id int64) *realm.Key {
	key := w.Keys.get(id)
	if key == nil && w.stuck == 0 && w.Locked[id] {
		w.stuck = id
	}
	return key
}

// Find is Key for a key that must exist and be of one of these kinds.
func (w *World) Find(id int64, kinds ...realm.Kind) (*realm.Key, *api.Refusal) {
	key := w.Key(id)
	for _, kind := range kinds {
		if key != nil && key.Kind == kind {
			return key, nil
		}
	}
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = string(kind)
	}
	return nil, api.RefuseKey(api.Code_NOT_FOUND, id, "there is no %s %d", strings.Join(names, " or "), id)
}

// FindFree is Find for a key that no host may hold. A lapsed host's claim is ended.
func (w *World) FindFree(id int64, kinds ...realm.Kind) *api.Refusal {
	key, refusal := w.Find(id, kinds...)
	if refusal == nil && w.held(key) {
		return api.RefuseKey(api.Code_CLAIMED, id, "%s %d is claimed by a host", key.Kind, id)
	}
	return refusal
}

// edit returns a copy of an existing key's row, to change.
func (w *World) edit(id int64) *realm.Key {
	key := *w.Keys.get(id)
	w.Keys.set(id, &key)
	return &key
}

// NewKey makes a key with a fresh id.
func (w *World) NewKey(kind realm.Kind) int64 {
	id := w.NewID()
	w.Keys.assume(id, nil)
	w.addKey(id, kind)
	return id
}

func (w *World) addKey(id int64, kind realm.Kind) {
	w.Keys.set(id, &realm.Key{ID: id, Kind: kind})
	w.Holdings.assume(id, nil)
}

// SetKind turns a character into a deleted one, or back.
func (w *World) SetKind(id int64, kind realm.Kind) { w.edit(id).Kind = kind }

// RemoveKey ends a key, which must hold nothing.
func (w *World) RemoveKey(id int64) { w.Keys.set(id, nil) }

// isNew reports whether an existing key was made in this transaction, so that nothing of it is stored.
func (w *World) isNew(id int64) bool { return w.Keys.read(id).stored == nil }

// checkIssued refuses an id that no block has held yet, since its block's owner would later collide with it.
func (w *World) checkIssued(field string, id int64) *api.Refusal {
	if id >= w.Counters.get(realm.NextID) {
		return api.Refuse(api.Code_INVALID, field, "%d is from no id block: take one first", id)
	}
	return nil
}
