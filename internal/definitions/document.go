package definitions

import "slices"

// rowsOf finds the rows in a JSON or YAML document.
func rowsOf(document value, kind string) ([]value, *Fault) {
	isID := func(f field) bool { return fold(f.name) == "id" }
	switch {
	case document.shape == list:
		return document.items, nil
	case document.shape != object:
		return nil, faultAt(document.line, "holds %.40q, not a list of definitions", document.text)
	case slices.ContainsFunc(document.fields, isID):
		return []value{document}, nil
	case len(document.fields) == 1 && document.fields[0].shape == list: // as engines write that cannot start with a list
		return document.fields[0].items, nil
	case len(document.fields) == 1 && fold(document.fields[0].name) == kind:
		return rowsOf(document.fields[0].value, "")
	}
	rows := make([]value, len(document.fields))
	for i, f := range document.fields {
		if f.shape != object {
			return nil, faultAt(f.line, "%.40q is not a definition: write a list of objects that each have an id, or an object of them by id", f.name)
		}
		rows[i] = f.value
		if at := slices.IndexFunc(f.fields, isID); at < 0 {
			rows[i].fields = append(slices.Clip(f.fields), field{"id", scalarValue(f.line, f.name, f.name)})
		} else if id := f.fields[at]; id.text != f.name {
			return nil, faultAt(id.line, "the id %.40q stands under the name %.40q: make them the same, or leave the id out", id.text, f.name)
		}
	}
	return rows, nil
}
