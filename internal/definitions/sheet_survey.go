package definitions

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	// formattedNumber is a number with a currency sign, a percent sign or brackets.
	formattedNumber = regexp.MustCompile(`^([-(]?\p{Sc} ?-?\d[\d., ]*\)?|-?\d[\d., ]*[%\p{Sc}]|\(\d[\d.,]*\)|'-?\d[\d.,]*)$`)
	// measure is text, such as 30s, unless it stands among numbers.
	measure = regexp.MustCompile(`^-?\d[\d.,]* ?\pL{1,3}$`)
	// thousandsComma tells 1,200 and 120,000 from what may be a list of ids, such as 101,102.
	thousandsComma = regexp.MustCompile(`^[-+]?\d\d?,\d{3}|,0\d\d|,\d{3}\.`)
)

// evidence is what some of a column's cells say about how to read the others.
type evidence struct {
	marks      marks
	dateOrders dateOrders
	thousands  bool
	fractions  map[string]bool // the numbers that have a point or a comma, as written
	padded     bool            // a cell is written like 1.05 or 2.00, as no version is
}

// marks says which decimal marks have been seen where they could be nothing else.
type marks struct{ point, comma bool }

// A cellCounts counts a column's cells by what they look like.
type cellCounts struct {
	filled, bools, dates, numbers, measures, codes int
	evidence
}

// survey types each column. One whose own cells show no decimal mark goes by the others.
func survey(columns []*column, records []record, points bool) {
	var all marks
	for _, c := range columns {
		if c != nil {
			c.survey(records)
			all = marks{all.point || c.marks.point, all.comma || c.marks.comma}
		}
	}
	for _, c := range columns {
		if c != nil {
			c.marks, c.shown, c.points = cmp.Or(c.marks, all), all, points
		}
	}
}

// survey decides what the column holds, by what at least half of its cells look like.
func (c *column) survey(records []record) {
	if c.holds == texts {
		return
	}
	seen := cellCounts{evidence: evidence{fractions: map[string]bool{}}}
	for _, r := range records {
		if c.index < len(r.cells) && r.cells[c.index] != "" {
			seen.count(r.cells[c.index])
		}
	}
	switch {
	case c.declared:
	case seen.numbers > 0 && seen.codes == 0 && 2*(seen.numbers+seen.measures) >= seen.filled:
		c.holds = numbers
	case 2*seen.bools >= seen.filled:
		c.holds = booleans
	case 2*seen.dates >= seen.filled:
		c.holds = dates
	default:
		c.holds = texts
		return
	}
	c.evidence = seen.evidence
}

func (c *cellCounts) count(cell string) {
	c.filled++
	if _, ok := boolean(cell); ok {
		c.bools++
		return
	}
	if cell = asNumber(cell); !strings.ContainsAny(cell, "0123456789") {
		return
	}
	if point, comma := decimalPoint.read(cell), decimalComma.read(cell); point != "" || comma != "" {
		c.numbers++
		c.marks = marks{c.marks.point || comma == "", c.marks.comma || point == ""}
		c.thousands = c.thousands || strings.Contains(cell, ",") && thousandsComma.MatchString(cell)
		if mark := strings.LastIndexAny(cell, ".,"); mark >= 0 {
			c.fractions[cell] = true
			c.padded = c.padded || len(cell) == mark+3 && cell[mark+1] == '0'
		}
		return
	}
	switch monthFirst, dayFirst := readDate(cell); {
	case monthFirst != "" || dayFirst != "":
		c.dates++
		c.dateOrders = dateOrders{c.dateOrders.monthFirst || dayFirst == "", c.dateOrders.dayFirst || monthFirst == ""}
	case code.MatchString(cell):
		c.codes++
	case formattedNumber.MatchString(cell):
		c.numbers++
	case measure.MatchString(cell):
		c.measures++
	}
}
