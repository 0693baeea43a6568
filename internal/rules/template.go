package rules

import (
	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// applyTemplate gives a new character its own data, laid over a template as a save would be.
// A batch's creates share the template, so it is left unchanged.
func (w *Workspace) applyTemplate(key *realm.Key, name string, own *api.Data) *api.Refusal {
	template := w.Templates.get(name)
	if template == nil {
		return api.Refuse(api.Code_NOT_FOUND, "template", "the loaded content has no template %q", name)
	}
	data, _ := api.Overlay(template, nil, own, nil)
	data.Items = own.GetItems()
	if refusal := w.apply(key, data, nil); refusal != nil {
		return refusal
	}
	return w.copyItems(key.ID, template.Items).In("template")
}

// copyItems gives a new key a copy of each item whose slot is free. One that is left out takes its contents along.
func (w *Workspace) copyItems(key int64, items []*api.Item) *api.Refusal {
	copies := map[int64]int64{0: 0}
	for _, item := range items {
		parent, given := copies[item.Parent]
		if !given {
			continue
		}
		row := itemRow(key, item)
		row.ParentID = parent
		if row.Slot != "" {
			if w.Slots.assume(slotOf(row), 0); w.Slots.get(slotOf(row)) != 0 {
				continue
			}
		}
		row.ID = w.newItemID()
		copies[item.Id] = row.ID
		w.putItem(nil, row)
		if refusal := w.takePlace(nil, row); refusal != nil {
			return refusal
		}
	}
	return w.checkItemLimits(key)
}
