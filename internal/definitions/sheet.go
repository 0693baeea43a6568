package definitions

import (
	"cmp"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxTitleLines is how far down the header may be.
const maxTitleLines = 50

// rows yields each of a file's rows, or what is wrong with it.
type rows = iter.Seq2[value, *Fault]

// A record is the cells of one row of a spreadsheet.
type record struct {
	line  int
	cells []string
}

func newRecord(line int, cells []string) record {
	for i, cell := range cells {
		cells[i] = strings.Trim(strings.TrimSpace(cell), "\u200b\ufeff")
	}
	return record{line, cells}
}

func (r record) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

func (r record) isHeader() bool {
	return slices.ContainsFunc(r.cells, isIDHeading) && !strings.HasPrefix(r.cells[0], "# ")
}

// isBlankOrComment reports whether a record is blank or a # comment. A comment may hold separators, but one
// that has every cell and an id further on could be a row, and is kept so that its first column reports it.
func (r record) isBlankOrComment(header record) bool {
	if filled := r.filled(); filled == 0 || filled == 1 && strings.HasPrefix(r.cells[0], "#") {
		return true
	}
	if !strings.HasPrefix(r.cells[0], "# ") {
		return false
	}
	id := slices.IndexFunc(header.cells, isIDHeading)
	return id == 0 || len(r.cells) != len(header.cells) || r.cells[id] == ""
}

// sheetRows reads a table, without what a spreadsheet leaves around it. With points, its numbers have decimal points.
func sheetRows(titles []record, header record, records []record, points bool) (rows, *Fault) {
	records = slices.DeleteFunc(records, func(r record) bool {
		return r.isBlankOrComment(header) || slices.Equal(r.cells, header.cells) // joined exports repeat the header
	})
	root, columns, fault := layOut(header)
	if fault = cmp.Or(checkTitles(titles, header), fault, checkForTotals(records)); fault != nil {
		return nil, fault
	}
	survey(columns, records, points)
	return func(yield func(value, *Fault) bool) {
		for _, r := range records {
			row, fault := value{}, checkWidth(r, columns)
			if fault == nil {
				row, fault = root.fill(r)
			}
			if !yield(row, fault) {
				return
			}
		}
	}, nil
}

// checkWidth notices a row whose cells have shifted, or that was cut short.
func checkWidth(r record, columns []*column) *Fault {
	for i := range max(len(r.cells), len(columns)) {
		switch named := i < len(columns) && columns[i] != nil; {
		case named && i >= len(r.cells):
			return faultAt(r.line, "ends before the column %.40q: give it a cell for each column, or start it with # and a space if it is a note", columns[i].heading)
		case !named && i < len(r.cells) && r.cells[i] != "":
			return faultAt(r.line, "%.40q is in column %d, which has no heading: name the column, or put a cell that holds the separator in quotes", r.cells[i], i+1)
		}
	}
	return nil
}

// checkTitles keeps rows from being lost when a sheet was sorted along with its header.
func checkTitles(titles []record, header record) *Fault {
	for _, r := range titles {
		if filled := r.filled(); filled >= min(3, max(2, header.filled())) && 2*filled > header.filled() &&
			len(r.cells) == len(header.cells) && !strings.HasPrefix(r.cells[0], "#") {
			return faultAt(r.line, "looks like a row, but stands above the header on line %d: move it down, or start it with # if it is a title", header.line)
		}
	}
	return nil
}

var totalsLabel = regexp.MustCompile(`(?i)^(grand |sub)?(totals?|sum|summe|gesamt|totale|totaal|suma|итого|合計|合计|합계):?$`)

// checkForTotals refuses a last row that is labelled as a total and adds up a column.
func checkForTotals(records []record) *Fault {
	if len(records) < 2 {
		return nil
	}
	rows, last := records[:len(records)-1], records[len(records)-1]
	if !slices.ContainsFunc(last.cells, totalsLabel.MatchString) {
		return nil
	}
	amount := func(r record, column int) (n float64) {
		if column < len(r.cells) {
			n, _ = strconv.ParseFloat(strings.Replace(r.cells[column], ",", ".", 1), 64) // 0 for text
		}
		return n
	}
	for column := range last.cells {
		sum := 0.0
		for _, r := range rows {
			sum += amount(r, column)
		}
		if sum != 0 && math.Abs(sum-amount(last, column)) < 0.01 {
			return faultAt(last.line, "is a row of totals, not a definition: delete it")
		}
	}
	return nil
}
