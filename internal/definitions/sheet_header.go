package definitions

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var (
	typeSuffix = regexp.MustCompile(`(?i)\s*:\s*(text|number|bool|date|any)$`)
	lineBreak  = regexp.MustCompile(`\s*\n\s*`)
	// A path is a name, and then any of .name, .3 and [Name].
	pathPattern = regexp.MustCompile(`^[^.\[\]]+(\.[^.\[\]\s][^.\[\]]*|\[[^\[\]]+\])*$`)
	pathStep    = regexp.MustCompile(`\[[^\[\]]+\]|[^.\[\]]+`)
)

// A layout says where in a row the cells go. It is a column, an object or a list.
type layout struct {
	column  *column
	names   []string
	inner   map[string]*layout
	numbers int // how many of the names are positions in a list
}

func isIDHeading(heading string) bool { return fold(typeSuffix.ReplaceAllString(heading, "")) == "id" }

// layOut reads the header. A column without a heading is nil.
func layOut(header record) (*layout, []*column, *Fault) {
	root, columns := &layout{}, make([]*column, len(header.cells))
	for i, heading := range header.cells {
		if heading == "" {
			continue
		}
		heading = lineBreak.ReplaceAllString(heading, " ")
		c := &column{index: i, heading: typeSuffix.ReplaceAllString(heading, "")}
		if suffix := typeSuffix.FindStringSubmatch(heading); suffix != nil {
			c.holds, c.declared = cellType(strings.ToLower(suffix[1])), true
		}
		if c.id = isIDHeading(heading); c.id {
			c.holds = texts
		}
		if _, fault := textValue(header.line, heading); fault != nil {
			return nil, nil, fault
		}
		if columns[i] = c; !root.place(c) {
			return nil, nil, faultAt(header.line, "column %d, %.40q, repeats or overlaps an earlier one", i+1, heading)
		}
	}
	return root, columns, root.checkLists(header.line, "", 0)
}

func (l *layout) place(c *column) bool {
	steps := []string{c.heading}
	if pathPattern.MatchString(c.heading) && !strings.Contains(c.heading, " [") { // as in "Weight [kg]"
		steps = pathStep.FindAllString(c.heading, -1)
	}
	for i, step := range steps {
		name, position := fold(step), i > 0 && digits(step)
		if i > 0 && step[0] == '[' {
			name = norm.NFC.String(step[1 : len(step)-1])
		}
		if l.column != nil {
			return false
		}
		if l.inner == nil {
			l.inner = map[string]*layout{}
		}
		if l.inner[name] == nil {
			l.inner[name], l.names = &layout{}, append(l.names, name)
			if position {
				l.numbers++
			}
		}
		l = l.inner[name]
	}
	free := l.column == nil && l.inner == nil
	l.column = c
	return free
}

// checkLists puts each list's positions in order. They count from 0 or 1, without a gap.
func (l *layout) checkLists(line int, path string, depth int) *Fault {
	if depth > maxNesting {
		return tooDeep(line)
	}
	for i := range l.names {
		if l.numbers > 0 {
			if l.names[i] = strconv.Itoa(i + 1); l.inner["0"] != nil {
				l.names[i] = strconv.Itoa(i)
			}
		}
		name := l.names[i]
		if l.inner[name] == nil {
			return faultAt(line, "the list %.40[1]s has no column %.40[1]s.%[2]s: add it, or write %.40[1]s[10] where a number is a name", path, name)
		}
		if fault := l.inner[name].checkLists(line, strings.TrimPrefix(fmt.Sprint(path, ".", name), "."), depth+1); fault != nil {
			return fault
		}
	}
	return nil
}

// fill builds a record's value. What has only empty cells is blank, and a list ends with its last filled one.
func (l *layout) fill(r record) (value, *Fault) {
	if l.column != nil {
		return l.column.read(r.line, r.cells[l.column.index])
	}
	v := value{line: r.line}
	for i, name := range l.names {
		switch inner, fault := l.inner[name].fill(r); {
		case fault != nil:
			return v, fault
		case inner.shape == blank:
		case l.numbers > 0:
			v.shape, v.items = list, append(append(v.items, make([]value, i-len(v.items))...), inner)
		default:
			v.shape, v.fields = object, append(v.fields, field{name, inner})
		}
	}
	return v, nil
}
