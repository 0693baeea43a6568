package definitions

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	yamlError  = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	yamlSyntax = regexp.MustCompile(`^(found|did not|could not|mapping|block) `)
	// The parser refuses to be told that a file is YAML 1.2, although that is how scalars are read here.
	yamlVersion = regexp.MustCompile(`(?m)^%YAML[ \t]+1\.2\b`)
)

// readYAML returns each document of a file.
func readYAML(text []byte) (documents []value, _ *Fault) {
	// A value takes at least a byte to write, so only aliases can use this up.
	walk := yamlWalk{budget: 100_000 + 2*len(text)}
	if bytes.Contains(text, []byte("%YAML")) {
		text = yamlVersion.ReplaceAll(text, []byte("%YAML 1.1"))
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			parts := yamlError.FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(parts[1])
			if line == 0 && yamlSyntax.MatchString(parts[2]) { // the parser leaves out line 1
				line = 1
			}
			return nil, faultAt(line, "is not valid YAML: %.200s%s", parts[2], yamlHint(text))
		}
		document, fault := walk.value(node.Content[0], 0)
		if fault != nil {
			return nil, fault
		}
		if document.shape != blank {
			documents = append(documents, document)
		}
	}
}

// yamlHint names a likely cause that the parser's message leaves out.
func yamlHint(text []byte) string {
	for _, hint := range [][2]string{{":\u00a0", "has a no-break space after a colon"}, {"\n\t", "is indented with a tab"}, {"\n```", "is a Markdown fence"}} {
		if before, _, found := strings.Cut("\n"+string(text), hint[0]); found {
			return fmt.Sprintf("; line %d %s", strings.Count(before+hint[0], "\n"), hint[1])
		}
	}
	return ""
}

type yamlWalk struct{ budget int }

func (w *yamlWalk) value(node *yaml.Node, depth int) (v value, fault *Fault) {
	v.line = node.Line
	if w.budget--; w.budget < 0 {
		return v, faultAt(v.line, "aliases repeat this value too often")
	}
	if depth > maxNesting {
		return v, tooDeep(v.line)
	}
	if fault := checkTag(node); fault != nil {
		return v, fault
	}
	switch node.Kind {
	case yaml.AliasNode:
		return w.value(node.Alias, depth+1)
	case yaml.MappingNode:
		return w.mapping(node, depth)
	case yaml.SequenceNode:
		v.shape, v.items = list, make([]value, len(node.Content))
		for i := 0; i < len(v.items) && fault == nil; i++ {
			v.items[i], fault = w.value(node.Content[i], depth+1)
		}
		return v, fault
	}
	return yamlScalar(node)
}

// checkTag refuses a tag that says something which JSON has no place for.
func checkTag(node *yaml.Node) *Fault {
	untagged := yaml.Node{Kind: node.Kind, Value: node.Value}
	if node.Style&yaml.TaggedStyle == 0 || node.Tag == untagged.ShortTag() ||
		node.Kind == yaml.ScalarNode && (node.Tag == "!!str" || node.Tag == "!!int" || node.Tag == "!!float") {
		return nil
	}
	return faultAt(node.Line, "%.40s is a YAML tag, which JSON cannot keep: write it as a field, or put text that starts with ! in quotes", node.Tag)
}

func (w *yamlWalk) mapping(node *yaml.Node, depth int) (value, *Fault) {
	v := value{shape: object, line: node.Line}
	var bases []value
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		name, fault := textValue(key.Line, key.Value)
		if fault != nil || key.Kind != yaml.ScalarNode {
			return v, faultAt(key.Line, "a name must be plain text: put text that starts with { or [ in quotes")
		}
		inner, fault := w.value(node.Content[i+1], depth+1)
		switch fault = cmp.Or(checkTag(key), fault); {
		case fault != nil:
			return v, fault
		case key.Tag == "!!merge":
			bases = append(bases, inner.elements()...)
		case node.Style == yaml.FlowStyle && inner.shape == blank && node.Content[i+1].Column == key.Column+len([]rune(key.Value)):
			return v, faultAt(key.Line, "%.40q has no value: put a space after a colon, and text with a comma in quotes", key.Value)
		default:
			v.fields = append(v.fields, field{name.text, inner})
		}
	}
	return inherit(v, bases)
}

// inherit does what << does: it adds the fields of bases that an object lacks.
func inherit(v value, bases []value) (value, *Fault) {
	if len(bases) == 0 {
		return v, nil
	}
	has := map[string]bool{}
	for _, f := range v.fields {
		has[f.name] = true
	}
	for _, base := range bases {
		if base.shape != object {
			return v, faultAt(v.line, "<< takes an object, or a list of them")
		}
		for _, f := range base.fields {
			if !has[f.name] {
				has[f.name], v.fields = true, append(v.fields, f)
			}
		}
	}
	return v, nil
}

// yamlScalar keeps dates as they were written, and does not take 010 for an octal 8.
func yamlScalar(node *yaml.Node) (value, *Fault) {
	line, text := node.Line, node.Value
	switch node.ShortTag() {
	case "!!null":
		return value{line: line}, nil
	case "!!bool":
		return scalarValue(line, text, strings.EqualFold(text, "true")), nil
	case "!!int", "!!float":
		bare := strings.ReplaceAll(text, "_", "")
		if read, ok := number(bare); ok {
			return scalarValue(line, text, read), nil
		}
		if code.MatchString(bare) {
			return textValue(line, text)
		}
		if based, ok := new(big.Int).SetString(bare, 0); ok {
			read, _ := number(based.String())
			return scalarValue(line, text, read), nil
		}
		return value{}, faultAt(line, "%.40s is not a number that JSON can hold: put it in quotes if it is text", text)
	}
	return textValue(line, text)
}
