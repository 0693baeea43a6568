package definitions

import (
	"fmt"
	"slices"
)

func isID(f field) bool { return fold(f.name) == "id" }

func hasID(v value) bool { return slices.ContainsFunc(v.fields, isID) }

// isWrapper tells a list of definitions under a name, for game engines whose JSON cannot start with a list, from one list by id.
func isWrapper(f field) bool {
	return f.shape == list && !digits(f.name) && (len(f.items) == 0 || f.items[0].shape == object)
}

// rowsOf finds the rows in a JSON or YAML document, and tells skip of a header beside them.
func rowsOf(document value, kind string, skip func(string)) ([]value, *Fault) {
	fields := slices.DeleteFunc(slices.Clone(document.fields), func(f field) bool { return f.name == "$schema" })
	switch document.fields = fields; {
	case document.shape == list:
		return document.items, nil
	case document.shape != object:
		return nil, faultAt(document.line, "holds %.40q, not a list of definitions", document.text)
	case hasID(document):
		return []value{document}, nil
	case len(fields) == 1 && isWrapper(fields[0]):
		return fields[0].items, nil
	case len(fields) == 1 && fold(fields[0].name) == kind:
		return rowsOf(fields[0].value, "", skip)
	}
	isBody := func(f field) bool {
		return f.shape == list && fold(f.name) == kind || slices.ContainsFunc(f.items, hasID)
	}
	at := slices.IndexFunc(fields, isBody)
	if at < 0 {
		return rowsByID(fields, kind)
	}
	for i, f := range fields {
		if i == at {
			continue
		}
		if f.shape != scalar && fold(f.name) != "header" {
			return nil, faultAt(f.line, "both %.40q and %.40q may hold definitions: put them in one list, give each definition an id of its own, "+
				"or move what is no definition under the name header", fields[at].name, f.name)
		}
		skip(fmt.Sprintf("only its header %.40q, beside the list %.40q", f.name, fields[at].name))
	}
	return fields[at].items, nil
}

// rowsByID takes objects by id, or lists by id, each of which becomes the field values.
func rowsByID(fields []field, kind string) ([]value, *Fault) {
	rows := make([]value, len(fields))
	lists := !slices.ContainsFunc(fields, func(f field) bool { return f.shape != list })
	for i, f := range fields {
		if lists {
			f.value = value{shape: object, line: f.line, fields: []field{{"values", f.value}}}
		}
		if f.shape != object {
			return nil, faultAt(f.line, "%.40q is not a definition: write a list of objects that each have an id, or an object of them by id", f.name)
		}
		if fold(f.name) == kind && !slices.ContainsFunc(f.fields, func(f field) bool { return f.shape != object }) {
			return nil, faultAt(f.line, "%.40q may be one definition or hold them all: give it an id, or write the definitions as a list", f.name)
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
