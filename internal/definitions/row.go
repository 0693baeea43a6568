package definitions

import (
	"strings"
	"unicode"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/content"
)

// add makes a definition of a row, by the rules that all formats share.
func (r *reader) add(f file, row value) *Fault {
	if row.shape != object {
		return faultAt(row.line, "expected a definition, which is an object with an id, and found %.40q", row.text)
	}
	for i := range row.fields {
		field := &row.fields[i]
		if field.name = fold(field.name); field.name == "id" && field.shape == scalar {
			id := strings.TrimSpace(field.text) // text, even if it looks like a number
			field.value = scalarValue(field.line, id, id)
		}
	}
	id := row.get("id")
	if fault := checkID(id); fault != nil {
		return fault
	}
	switch first, repeated := r.kinds[f.kind][fold(id.text)]; {
	case repeated && first.ID == id.text:
		return faultAt(id.line, "the id %q is repeated: %s:%d has it too", id.text, first.file, first.line)
	case repeated:
		return faultAt(id.line, "the id %q is too like %q at %s:%d", id.text, first.ID, first.file, first.line)
	}
	body, fault := row.json()
	if fault != nil {
		return fault
	}
	r.count, r.size = r.count+1, r.size+len(body)
	if len(body) > MaxDefinitionSize {
		return faultAt(row.line, "%q is over the limit of %d bytes", id.text, MaxDefinitionSize)
	}
	r.kinds[f.kind][fold(id.text)] = located{&content.Definition{Kind: f.kind, ID: id.text, Body: body}, f.path, id.line}
	if f.kind == content.Templates {
		r.templates = append(r.templates, template{f.path, row})
	}
	return nil
}

func checkID(id value) *Fault {
	switch {
	case id.shape == list || id.shape == object:
		return faultAt(id.line, "the id must be text or a number")
	case id.text == "":
		return faultAt(id.line, "the row has no id")
	case len(id.text) > api.MaxLabelSize:
		return faultAt(id.line, "the id %.40q is over the limit of %d bytes", id.text, api.MaxLabelSize)
	case strings.ContainsFunc(id.text, func(r rune) bool { return !unicode.IsPrint(r) }):
		return faultAt(id.line, "the id %+q holds a character that cannot be seen", id.text)
	}
	return nil
}
