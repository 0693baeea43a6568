package rules

import (
	"slices"
	"strings"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// Key locks a key and returns its row, or nil. The row must not be changed.
func (w *Workspace) Key(id int64) *realm.Key {
	key := w.Keys.get(id)
	if key == nil {
		w.noteIfLocked(id)
	}
	return key
}

// noteIfLocked has Try undo the change, if a key seems absent only because another transaction holds it.
func (w *Workspace) noteIfLocked(id int64) {
	if w.lockedKey == 0 && w.Locked[id] {
		w.lockedKey = id
	}
}

// Lock locks several keys at once, and returns those that exist.
func (w *Workspace) Lock(ids []int64) []int64 {
	for _, id := range ids {
		w.Keys.want(id)
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return w.Key(id) == nil })
}

// rowOf locks a key of one kind, and returns a copy of its row in that kind's own table.
func rowOf[R any](w *Workspace, rows *View[int64, *R], id int64, kind realm.Kind) (row R, _ *api.Refusal) {
	if _, refusal := w.Find(id, kind); refusal != nil {
		return row, refusal
	}
	if found := rows.get(id); found != nil { // it is absent only after the Source has failed, when no decision counts
		row = *found
	}
	return row, nil
}

// Find is Key for a key that must exist and be of one of these kinds.
func (w *Workspace) Find(id int64, kinds ...realm.Kind) (*realm.Key, *api.Refusal) {
	key := w.Key(id)
	if key != nil && slices.Contains(kinds, key.Kind) {
		return key, nil
	}
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = string(kind)
	}
	return nil, api.RefuseKey(api.Code_NOT_FOUND, id, "there is no %s %d", strings.Join(names, " or "), id)
}

// FindFree is Find for a key that no host may hold. A lapsed host's claim is ended.
func (w *Workspace) FindFree(id int64, kinds ...realm.Kind) *api.Refusal {
	key, refusal := w.Find(id, kinds...)
	if refusal == nil && w.held(key) {
		return api.RefuseKey(api.Code_CLAIMED, id, "%s %d is claimed by a host", key.Kind, id)
	}
	return refusal
}

// edit returns a copy of an existing key's row, to change.
func (w *Workspace) edit(id int64) *realm.Key {
	key := *w.Keys.get(id)
	w.Keys.set(id, &key)
	return &key
}

// newKey makes a key with a fresh id.
func (w *Workspace) newKey(kind realm.Kind) int64 {
	id := w.newID()
	w.Keys.assume(id, nil)
	w.addKey(id, kind)
	return id
}

func (w *Workspace) addKey(id int64, kind realm.Kind) {
	w.Keys.set(id, &realm.Key{ID: id, Kind: kind})
	w.Holdings.assume(id, nil)
}

// removeKey ends a key, which must hold nothing.
func (w *Workspace) removeKey(id int64) { w.Keys.set(id, nil) }

// isNew reports whether an existing key was made in this transaction, so that nothing of it is stored.
func (w *Workspace) isNew(id int64) bool { return w.Keys.read(id).stored == nil }

// checkIssued refuses an id that no block has held yet, since its block's owner would later collide with it.
func (w *Workspace) checkIssued(field string, id int64) *api.Refusal {
	if id >= w.Counters.get(realm.NextID) {
		return api.Refuse(api.Code_INVALID, field, "%d is from no id block: take one first", id)
	}
	return nil
}
