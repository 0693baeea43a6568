package definitions

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A cellType is what a column holds. A heading may declare it, as in price:number.
type cellType string

const (
	texts    cellType = "text"
	numbers  cellType = "number"
	booleans cellType = "bool"
	dates    cellType = "date"
	mixed    cellType = "any" // each cell is what it looks like
)

var (
	// formulaError is #REF! or #N/A in any language. Only some words for the latter have neither mark.
	formulaError = regexp.MustCompile(`^(#([¡¿]?\p{Lu}[\p{Lu}\d_/. ]*[!?]|\p{Lu}/\p{Lu}|NV|YOK|HIÁNYZIK|NENÍ_K_DISPOZICI|##+)|(Err|Fehler)\pZ?:5\d\d)$`)
	// shortened is how a spreadsheet saves a number of twelve digits or more, most of which it drops.
	shortened   = regexp.MustCompile(`^-?\d[.,](\d{3,5}E\+1[1-4]|\d{3,14}E\+(1[5-9]|[2-9]\d))$`)
	meantAsJSON = regexp.MustCompile(`^(\[\s*["{\[]|\{\s*")`)
	idList      = regexp.MustCompile(`^[1-9]\d+(,[1-9]\d{2,})+$`)
	endsInZero  = regexp.MustCompile(`^(\d+[.,])([1-9]\d*)0$`)
)

// A column gives all its cells one type, so the item named 1984 stays text, and a slip among prices is noticed.
type column struct {
	index    int
	heading  string
	id       bool
	holds    cellType
	declared bool
	points   bool  // the file's format implies decimal points
	shown    marks // in the whole file
	evidence
}

func (c *column) read(line int, cell string) (value, *Fault) {
	switch {
	case cell == "", c.holds == texts && c.declared:
		return textValue(line, cell)
	case strings.ContainsAny(cell, "#:") && formulaError.MatchString(cell):
		return value{}, c.fault(line, cell, "is a spreadsheet's error: mend the formula")
	case c.index == 0 && cell[0] == '#' && (c.id || strings.HasPrefix(cell, "# ")):
		return value{}, c.fault(line, cell, "may start a comment or a row: write a comment as # and a space, with no id in its row")
	case !c.declared && strings.Contains(cell, "E+") && shortened.MatchString(cell):
		return value{}, c.fault(line, cell, "has lost digits to a spreadsheet: write it out in full")
	case (cell[0] == '[' || cell[0] == '{') && !c.id:
		if v, fault := readJSON([]byte(cell), line); fault == nil || meantAsJSON.MatchString(cell) {
			return v, fault
		}
	}
	if c.holds == texts {
		return textValue(line, cell)
	}
	if c.holds == dates {
		return c.readDate(line, cell)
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
	read, sure := cmp.Or(point, comma), c.declared && c.holds == numbers
	thousands := c.thousands && c.marks == marks{point: true}
	doubtfulComma := strings.Contains(bare, ",") && !thousands && (c.points || c.shown.point || idList.MatchString(bare))
	switch {
	case read == "" && c.holds == mixed:
		return textValue(line, cell)
	case read == "":
		return value{}, c.fault(line, cell, "is not a plain number: write digits alone or nothing")
	// A spreadsheet's own thousands mark is a space that does not break, and 100 200 300 may be a position.
	case !sure && (doubtfulComma || strings.Contains(cell, " ")):
		return value{}, c.fault(line, cell, "may be one number or several: head the column "+c.heading+":number")
	case !sure && c.mayBeVersion(bare):
		return value{}, c.fault(line, cell, "may be the number "+string(read)+" or a version: head the column "+c.heading+":number")
	case point == "" || comma == "" || point == comma:
	case c.marks == marks{comma: true}:
		read = comma
	case c.marks != marks{point: true} && (!c.points || c.marks.comma):
		return value{}, c.fault(line, cell, "may be "+string(point)+" or "+string(comma)+": write it without a thousands mark or with a fourth decimal")
	}
	return scalarValue(line, cell, read), nil
}

// mayBeVersion reports whether a cell's last zero may count, as in the chapter 1.10 and not in the price 1.50.
// It does if the column has the same number without it, or seems to count up to it.
func (c *column) mayBeVersion(cell string) bool {
	parts := endsInZero.FindStringSubmatch(cell)
	if parts == nil {
		return false
	}
	whole, tens := parts[1], parts[2]
	others := []string{tens, strings.TrimRight(tens, "0")}
	if !c.padded && (tens == "1" || tens == "2") {
		others = strings.Fields("1 2 3 4 5 6 7 8 9 11")
	}
	return slices.ContainsFunc(others, func(other string) bool { return c.fractions[whole+other] })
}

func (c *column) fault(line int, cell, cause string) *Fault {
	return faultAt(line, "%.40s: %.40q %s, or head the column %.40[1]s:text to keep it as written", c.heading, cell, cause)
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
