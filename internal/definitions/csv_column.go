package definitions

import (
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A cellType is what a column holds. A heading may declare it, as in price:number.
type cellType string

const (
	texts    cellType = "text"
	numbers  cellType = "number"
	booleans cellType = "bool"
	mixed    cellType = "any" // each cell is what it looks like
)

var (
	code = regexp.MustCompile(`^[-+]?0\d[\d.]*$`)
	// dressed is a number that a cell's format has put a sign or a unit on.
	dressed = regexp.MustCompile(`^([-(]?\p{Sc} ?-?\d[\d., ]*\)?|-?\d[\d., ]*[%\p{Sc}]|\(\d[\d.,]*\)|'-?\d[\d.,]*)$`)
	// measure is text, such as 30s, unless it stands among numbers.
	measure      = regexp.MustCompile(`^-?\d[\d.,]* ?\pL{1,3}$`)
	formulaError = regexp.MustCompile(`^(#(N/A|NULL!|DIV/0!|VALUE!|REF!|NAME\?|NUM!|SPILL!|CALC!|ERROR!|##+)|Err:\d{3})$`)
	meantAsJSON  = regexp.MustCompile(`^(\[\s*["{\[]|\{\s*")`)
)

// A column gives all its cells one type, so the item named 1984 stays text, and a slip among prices is noticed.
type column struct {
	index    int
	heading  string
	holds    cellType
	declared bool
	marks    marks
	commas   bool // the file's separator is the comma
}

// marks says which decimal marks have been seen where they could be nothing else.
type marks struct{ point, comma bool }

// survey decides what the column holds, by what at least half of its cells look like.
func (c *column) survey(records []record) {
	if c.holds == texts {
		return
	}
	var filled, bools, nums, measures, codes int
	var seen marks
	for _, r := range records {
		if c.index >= len(r.cells) || r.cells[c.index] == "" {
			continue
		}
		filled++
		cell := asNumber(r.cells[c.index])
		if _, ok := boolean(cell); ok {
			bools++
		} else if !strings.ContainsAny(cell, "0123456789") {
			continue
		} else if point, comma := decimalPoint.read(cell), decimalComma.read(cell); point != "" || comma != "" {
			nums++
			seen = marks{seen.point || comma == "", seen.comma || point == ""}
		} else if code.MatchString(cell) {
			codes++
		} else if dressed.MatchString(cell) {
			nums++
		} else if measure.MatchString(cell) {
			measures++
		}
	}
	switch {
	case c.declared:
	case nums > 0 && codes == 0 && 2*(nums+measures) >= filled:
		c.holds = numbers
	case bools > 0 && 2*bools >= filled:
		c.holds = booleans
	default:
		c.holds = texts
	}
	if c.holds != texts {
		c.marks = seen
	}
}

func (c *column) read(line int, cell string) (value, *Fault) {
	switch {
	case cell == "", c.holds == texts && c.declared:
		return textValue(line, cell)
	case cell[0] == '#' || cell[0] == 'E':
		if formulaError.MatchString(cell) {
			return value{}, c.fault(line, cell, "is a spreadsheet's error: mend the formula")
		}
	case (cell[0] == '[' || cell[0] == '{') && !isIDHeading(c.heading):
		if v, fault := readJSON([]byte(cell), line); fault == nil || meantAsJSON.MatchString(cell) {
			return v, fault
		}
	}
	if c.holds == texts {
		return textValue(line, cell)
	}
	if truth, ok := boolean(cell); ok && c.holds != numbers {
		return scalarValue(line, cell, truth), nil
	}
	if c.holds == booleans {
		return value{}, c.fault(line, cell, "is not true or false: correct it")
	}
	return c.readNumber(line, cell)
}

func (c *column) readNumber(line int, cell string) (value, *Fault) {
	bare := asNumber(cell)
	point, comma := decimalPoint.read(bare), decimalComma.read(bare)
	read := cmp.Or(point, comma)
	switch {
	case read == "" && c.holds == mixed:
		return textValue(line, cell)
	case read == "":
		return value{}, c.fault(line, cell, "is not a plain number: correct it, leave the cell empty")
	case c.commas && !c.declared && strings.Contains(bare, ","):
		return value{}, c.fault(line, cell, "may be one number or several: head the column "+c.heading+":number")
	case point == "" || comma == "" || point == comma:
	case c.marks == marks{comma: true}:
		read = comma
	case c.marks != marks{point: true} && (!c.commas || c.marks.comma):
		return value{}, c.fault(line, cell, "may be "+string(point)+" or "+string(comma)+": write it without a thousands mark or with a fourth decimal")
	}
	return scalarValue(line, cell, read), nil
}

func (c *column) fault(line int, cell, cause string) *Fault {
	return faultAt(line, "%.40s: %.40q %s, or head the column %[1].40s:text to keep it as written", c.heading, cell, cause)
}

// asNumber undoes what a locale or an input method does to digits, signs and spaces.
func asNumber(cell string) string { return strings.Replace(norm.NFKC.String(cell), "−", "-", 1) }

// boolean knows the words that spreadsheets write in the larger languages.
func boolean(cell string) (truth, ok bool) {
	switch strings.ToLower(cell) {
	case "true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "prawda", "истина":
		return true, true
	case "false", "falsch", "faux", "falso", "onwaar", "fałsz", "ложь":
		return false, true
	}
	return false, false
}
