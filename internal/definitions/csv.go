package definitions

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

// A csvHeader is the place where a CSV file's table starts.
type csvHeader struct {
	separator    rune
	line, offset int
}

// findHeader returns the first line that starts a record with a cell "id" under some separator, or nil.
func findHeader(text []byte) *csvHeader {
	h := csvHeader{line: 1}
	for line := range bytes.Lines(text) {
		for _, h.separator = range ",;\t|" {
			if h.first(text[h.offset:], h.line).isHeader() {
				return &h
			}
		}
		if h.line, h.offset = h.line+1, h.offset+len(line); h.line > maxTitleLines {
			break
		}
	}
	return nil
}

func csvRows(text []byte) (rows, *Fault) {
	h := findHeader(text)
	if h == nil {
		return nil, faultAt(1, "has no header with a column named id in its first %d lines", maxTitleLines)
	}
	var titles []record
	for line := range bytes.Lines(text[:h.offset]) {
		titles = append(titles, h.first(line, len(titles)+1))
	}
	records, fault := h.records(text[h.offset:])
	if fault != nil {
		records, fault = h.records(h.quoteCells(text[h.offset:]))
	}
	if fault != nil {
		return nil, fault
	}
	return sheetRows(titles, records[0], records[1:], h.separator == ',')
}

func (h csvHeader) reader(text []byte) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = h.separator, -1
	reader.TrimLeadingSpace = h.separator != '\t' // it would take an empty cell's tab for space
	return reader
}

// first reads as much as it can of the record that text starts with. A title may hold anything.
func (h csvHeader) first(text []byte, line int) record {
	if text[0] == '\n' { // the reader would go on to the next line
		return record{line: line}
	}
	cells, _ := h.reader(text).Read()
	return newRecord(line, cells)
}

func (h csvHeader) records(text []byte) (records []record, _ *Fault) {
	for reader := h.reader(text); ; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, faultAt(h.line+parse.StartLine-1, `a quote is out of place or never closed: put the whole cell in quotes, and write "" for each quote in it`)
		}
		line, _ := reader.FieldPos(0)
		records = append(records, newRecord(h.line+line-1, cells))
	}
}

// quoteCells puts a cell such as 12" blade in quotes. The reader's LazyQuotes would accept it too,
// but would also let a quote that is never closed swallow the rows after it.
func (h csvHeader) quoteCells(text []byte) []byte {
	cells := regexp.MustCompile(strings.ReplaceAll(` *"([^"]|"")*"[^,\n]*|[^,\n]+`, ",", string(h.separator)))
	return cells.ReplaceAllFunc(text, func(cell []byte) []byte {
		if cell = bytes.Trim(cell, " "); bytes.IndexByte(cell, '"') <= 0 {
			return cell
		}
		return slices.Concat([]byte(`"`), bytes.ReplaceAll(cell, []byte(`"`), []byte(`""`)), []byte(`"`))
	})
}
