package definitions

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tailscale/hujson"
)

// readJSON also takes the comments and trailing commas that editors allow.
func readJSON(text []byte, firstLine int) (value, *Fault) {
	if at := tooDeepAt(text); at >= 0 {
		return value{}, tooDeep(firstLine + lineCount(text[:at]) - 1)
	}
	root, err := hujson.Parse(append(text, '\n')) // a comment must end in one
	if err != nil {
		line := 1
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d", &line) // the error has no fields
		return value{}, faultAt(firstLine+min(line, lineCount(text))-1, "is not valid JSON: %.200v", errors.Unwrap(err))
	}
	return (&jsonWalk{text: text, line: firstLine}).value(root, 0)
}

// tooDeepAt returns where brackets nest deeply enough to endanger the parser, which has no limit, or -1.
func tooDeepAt(text []byte) int {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"', c == '\n' && quoted:
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case !quoted && (c == '[' || c == '{'):
			if depth++; depth > 10_000 {
				return i
			}
		case !quoted && (c == ']' || c == '}'):
			depth--
		}
	}
	return -1
}

// A jsonWalk counts lines as it goes through a document.
type jsonWalk struct {
	text         []byte
	offset, line int
}

func (w *jsonWalk) value(node hujson.Value, depth int) (value, *Fault) {
	w.line += bytes.Count(w.text[w.offset:node.StartOffset], []byte("\n"))
	w.offset = node.StartOffset
	v := value{line: w.line}
	if depth > maxNesting {
		return v, tooDeep(v.line)
	}
	switch node := node.Value.(type) {
	case hujson.Literal:
		return jsonLiteral(v.line, node)
	case *hujson.Array:
		v.shape, v.items = list, make([]value, len(node.Elements))
		for i, element := range node.Elements {
			var fault *Fault
			if v.items[i], fault = w.value(element, depth+1); fault != nil {
				return v, fault
			}
			node.Elements[i] = hujson.Value{} // the parser's tree is most of a load's memory
		}
	case *hujson.Object:
		v.shape, v.fields = object, make([]field, len(node.Members))
		for i, member := range node.Members {
			name, fault := w.value(member.Name, depth)
			if fault == nil {
				v.fields[i].name = name.text
				v.fields[i].value, fault = w.value(member.Value, depth+1)
			}
			if fault != nil {
				return v, fault
			}
		}
	}
	return v, nil
}

func jsonLiteral(line int, literal hujson.Literal) (value, *Fault) {
	switch literal.Kind() {
	case '"':
		return textValue(line, literal.String())
	case 't', 'f':
		return scalarValue(line, string(literal), literal.Bool()), nil
	case '0':
		read, ok := number(string(literal))
		if !ok {
			return value{}, faultAt(line, "the number %.40s is out of range", literal)
		}
		return scalarValue(line, string(literal), read), nil
	}
	return value{line: line}, nil
}
