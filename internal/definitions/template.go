package definitions

import (
	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/content"
)

// A template is a row that says what a new character starts with.
type template struct {
	file string
	row  value
}

func (r *reader) compileTemplates() (compiled []*content.Template) {
	for _, t := range r.templates {
		id := t.row.get("id").text
		wire, fault := r.compile(t.row)
		if fault != nil {
			fault.Cause = "template " + id + ": " + fault.Cause
		}
		r.faults.add(t.file, fault)
		compiled = append(compiled, &content.Template{ID: id, Data: wire})
	}
	return compiled
}

// compile checks all that a create would, so a template that loads is never the cause of a refusal.
func (r *reader) compile(row value) ([]byte, *Fault) {
	start := &api.Data{}
	if fault := fill(start.ProtoReflect(), row, "", "id", "name", "description", "notes", "items"); fault != nil {
		return nil, fault
	}
	if fault := r.addItems(start, row.get("items"), 0, 1); fault != nil {
		return nil, fault
	}
	if refusal := start.Validate(); refusal != nil {
		return nil, faultAt(row.line, "%s %s", refusal.Field, refusal.Message)
	}
	if len(start.Currencies) > api.MaxCurrencies {
		return nil, faultAt(row.line, "has more than %d currencies", api.MaxCurrencies)
	}
	wire, err := start.MarshalVT()
	if err != nil {
		return nil, faultAt(row.line, "%v", err)
	}
	return wire, nil
}

// addItems flattens the items of one container, each followed by its own contents.
func (r *reader) addItems(start *api.Data, items value, parent int64, depth int) *Fault {
	slots := map[string]bool{}
	for _, written := range items.elements() {
		if written.shape == blank { // a sheet's columns for an item that this row lacks
			continue
		}
		if depth > api.MaxDepth {
			return faultAt(written.line, "containers nest at most %d deep", api.MaxDepth)
		}
		item, contents, fault := r.item(written)
		if fault != nil {
			return fault
		}
		if item.Slot != "" && slots[item.Slot] {
			return faultAt(written.line, "two items are in the slot %q", item.Slot)
		}
		slots[item.Slot] = true
		item.Id, item.Parent = api.FirstRealmID+int64(len(start.Items)), parent
		start.Items = append(start.Items, item)
		if fault := r.addItems(start, contents, item.Id, depth+1); fault != nil {
			return fault
		}
	}
	return nil
}

// item reads an item, for which its definition's id alone may stand.
func (r *reader) item(written value) (_ *api.Item, contents value, _ *Fault) {
	if written.shape == scalar {
		written = value{shape: object, line: written.line, fields: []field{{"definition", written}}}
	}
	item, line := &api.Item{Count: 1}, written.line
	for _, f := range written.fields {
		switch withoutWordBreaks(f.name) {
		case "id", "parent":
			return nil, contents, faultAt(f.line, "an item takes no %s: name its definition, and list its contents under its own items", f.name)
		case "definition":
			line = f.line
		case "items":
			contents = f.value
		}
	}
	if fault := fill(item.ProtoReflect(), written, "items", "items"); fault != nil {
		return nil, contents, fault
	}
	if refusal := (&api.Data{Items: []*api.Item{item}}).Validate(); refusal != nil {
		return nil, contents, faultAt(written.line, "an item's %s %s", refusal.Field[len("items[0]."):], refusal.Message)
	}
	switch known, found := r.kinds[content.Items][fold(item.Definition)]; {
	case !found:
		return nil, contents, faultAt(line, "%s has no definition %q", content.Items, item.Definition)
	case known.ID != item.Definition:
		return nil, contents, faultAt(line, "%s has no definition %q, but it has %q", content.Items, item.Definition, known.ID)
	}
	return item, contents, nil
}
