package definitions

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxTitleLines is how far down the header may be.
const maxTitleLines = 50

// A sheet is a CSV file's table, without what a spreadsheet leaves around it.
type sheet struct {
	separator rune
	header    record
	records   []record
}

type record struct {
	line  int
	cells []string
}

func (r record) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// isRemark reports whether a record is blank or a # comment. A comment may hold separators, but one
// that has every cell and an id further on could be a row, and is left for its first column to fault.
func (s *sheet) isRemark(r record) bool {
	if filled := r.filled(); filled == 0 || filled == 1 && strings.HasPrefix(r.cells[0], "#") {
		return true
	}
	if !strings.HasPrefix(r.cells[0], "# ") {
		return false
	}
	id := slices.IndexFunc(s.header.cells, isIDHeading)
	return id == 0 || len(r.cells) != len(s.header.cells) || r.cells[id] == ""
}

func readSheet(text []byte) (*sheet, *Fault) {
	s, start, fault := findHeader(text)
	if fault != nil {
		return nil, fault
	}
	above := s.header.line - 1
	for reader := newCSVReader(text[start:], s.separator); ; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return s, s.checkForTotals()
		}
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, faultAt(above+parse.StartLine, `a quote is out of place or never closed: put the whole cell in quotes, and write "" for each quote in it`)
		}
		line, _ := reader.FieldPos(0)
		r := record{above + line, trimmed(cells)}
		if !s.isRemark(r) && !slices.Equal(r.cells, s.header.cells) { // joined exports repeat the header
			s.records = append(s.records, r)
		}
	}
}

// findHeader returns the first line that has a cell "id" under some separator, and its offset.
func findHeader(text []byte) (_ *sheet, offset int, _ *Fault) {
	var titles [][]byte
	for line := range bytes.Lines(text) {
		for _, separator := range ",;\t|" {
			header := splitLine(line, separator, len(titles)+1)
			if slices.ContainsFunc(header.cells, isIDHeading) && !bytes.HasPrefix(line, []byte("# ")) {
				return &sheet{separator: separator, header: header}, offset, checkTitles(titles, separator, header)
			}
		}
		if titles, offset = append(titles, line), offset+len(line); len(titles) == maxTitleLines {
			break
		}
	}
	return nil, 0, faultAt(1, "has no header with a column named id in its first %d lines", maxTitleLines)
}

// checkTitles keeps rows from being lost when a sheet was sorted along with its header.
func checkTitles(titles [][]byte, separator rune, header record) *Fault {
	for i, title := range titles {
		r := splitLine(title, separator, i+1)
		if filled := r.filled(); filled >= min(3, max(2, header.filled())) && 2*filled > header.filled() &&
			len(r.cells) == len(header.cells) && !strings.HasPrefix(r.cells[0], "#") {
			return faultAt(r.line, "looks like a row, but stands above the header on line %d: move it down, or start it with # if it is a title", header.line)
		}
	}
	return nil
}

var totalsLabel = regexp.MustCompile(`(?i)^(grand |sub)?(totals?|sum|summe|gesamt|totale|totaal|suma|итого|合計|合计|합계):?$`)

// checkForTotals refuses a last row that is labelled as a total and adds up a column.
func (s *sheet) checkForTotals() *Fault {
	if len(s.records) < 2 {
		return nil
	}
	rows, last := s.records[:len(s.records)-1], s.records[len(s.records)-1]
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

func newCSVReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	reader.TrimLeadingSpace = separator != '\t' // it would take an empty cell's tab for space
	return reader
}

func splitLine(line []byte, separator rune, number int) record {
	cells, _ := newCSVReader(line, separator).Read() // a title may hold anything
	return record{number, trimmed(cells)}
}

func trimmed(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.Trim(strings.TrimSpace(cell), "\u200b\ufeff")
	}
	return cells
}
