package rules

import (
	"cmp"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

var indexRules = []rule{
	ruleFor((*Workspace).putIndexEntry, func(w *Workspace, put *api.PutIndexEntry) { w.Entries.want(KeyMap{put.Key, &api.IndexEntryMap}) }),
	ruleFor(func(w *Workspace, drop *api.DropIndexRequest) *api.Refusal {
		w.DroppedIndexes = append(w.DroppedIndexes, drop.Index)
		return nil
	}, func(*Workspace, *api.DropIndexRequest) {}),
}

func (w *Workspace) putIndexEntry(put *api.PutIndexEntry) *api.Refusal {
	if refusal := cmp.Or(w.openVault(put.Key), w.FindFree(put.Key, realm.Claimable...)); refusal != nil {
		return refusal.In("key")
	}
	if put.Entry == nil {
		return w.writeParts(put.Key, nil, &api.Removed{IndexEntries: []string{put.Name}})
	}
	return w.writeParts(put.Key, &api.Data{IndexEntries: map[string]*api.IndexEntry{put.Name: put.Entry}}, nil)
}

// clearIndexEntries keeps an ended key's entries from passing to one that takes its id in the same transaction.
func (w *Workspace) clearIndexEntries(key int64) {
	for _, entry := range w.Entries.get(KeyMap{key, &api.IndexEntryMap}) {
		w.PartChanges = append(w.PartChanges, PartChange{key, nil, &api.Removed{IndexEntries: []string{entry.Name}}})
	}
	w.Entries.set(KeyMap{key, &api.IndexEntryMap}, nil)
}
