package definitions

import (
	"bytes"
	"encoding/json"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/nexus/nexus/api"
)

// maxNesting bounds how deep lists and objects go.
const maxNesting = 64

type shape int

const (
	blank shape = iota // null, an empty cell or empty text
	scalar
	list
	object
)

// A value is what every format is read into. It remembers its line, for faults that are found later.
type value struct {
	shape  shape
	line   int
	text   string // a scalar as it was written
	typed  any    // a scalar as a string, bool or json.Number
	items  []value
	fields []field
}

type field struct {
	name string
	value
}

func textValue(line int, text string) (value, *Fault) {
	if refusal := api.CheckText("", text, MaxDefinitionSize); refusal != nil {
		return value{}, faultAt(line, "%.40q %s", text, refusal.Message)
	}
	if text == "" {
		return value{line: line}, nil
	}
	text = norm.NFC.String(text)
	return scalarValue(line, text, text), nil
}

func scalarValue[T string | bool | json.Number](line int, text string, typed T) value {
	return value{shape: scalar, line: line, text: text, typed: typed}
}

func tooDeep(line int) *Fault {
	return faultAt(line, "lists and objects nest more than %d deep", maxNesting)
}

// get returns an object's field, which is blank if there is none.
func (v value) get(name string) value {
	for _, f := range v.fields {
		if f.name == name {
			return f.value
		}
	}
	return value{line: v.line}
}

// elements returns a list's values. A single value stands for a list of one.
func (v value) elements() []value {
	if v.shape == list || v.shape == blank {
		return v.items
	}
	return []value{v}
}

// plain returns the value as encoding/json takes it. A blank field is left out,
// since a spreadsheet cannot tell an absent value from an empty one.
func (v value) plain() (_ any, fault *Fault) {
	switch v.shape {
	case list:
		items := make([]any, len(v.items))
		for i, item := range v.items {
			if items[i], fault = item.plain(); fault != nil {
				return nil, fault
			}
		}
		return items, nil
	case object:
		fields := make(map[string]any, len(v.fields))
		for _, f := range v.fields {
			if _, repeated := fields[f.name]; repeated {
				return nil, faultAt(f.line, "%.40q is given twice", f.name)
			}
			if fields[f.name], fault = f.plain(); fault != nil {
				return nil, fault
			}
		}
		for name, plain := range fields {
			if plain == nil {
				delete(fields, name)
			}
		}
		if len(fields) > 0 || len(v.fields) == 0 {
			return fields, nil
		}
	}
	return v.typed, nil
}

// json writes the value in its one stored form: compact, with names in order.
func (v value) json() (string, *Fault) {
	plain, fault := v.plain()
	if fault != nil {
		return "", fault
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(plain); err != nil {
		return "", faultAt(v.line, "%v", err)
	}
	return strings.TrimSuffix(text.String(), "\n"), nil
}

// fold is the stored form of a kind's or a column's name, whose case means nothing.
func fold(name string) string { return strings.ToLower(norm.NFKC.String(strings.TrimSpace(name))) }
