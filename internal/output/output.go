// Package output prints what commands find: as a table for people, or as JSON.
// Stored text is escaped either way, so it cannot steer a terminal.
package output

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/rivo/uniseg"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// A Table is rows of cells. A heading is just its first row.
type Table [][]string

// List makes a table with a heading, and a row for each item.
func List[T any](items []T, row func(T) []string, heading ...string) Table {
	table := Table{heading}
	for _, item := range items {
		table = append(table, row(item))
	}
	return table
}

// Line makes a table of one sentence.
func Line(format string, args ...any) Table { return Table{{fmt.Sprintf(format, args...)}} }

// Tables prints tables in aligned columns, with a blank line between them.
func Tables(w io.Writer, tables ...Table) error {
	texts := make([]string, len(tables))
	for i, table := range tables {
		texts[i] = table.String()
	}
	_, err := io.WriteString(w, strings.Join(texts, "\n"))
	return err
}

// String aligns by width on screen, which text/tabwriter gets wrong for many scripts.
func (t Table) String() string {
	widths := make(map[int]int)
	for _, row := range t {
		for column, cell := range row {
			widths[column] = max(widths[column], uniseg.StringWidth(Safe(cell)))
		}
	}
	var text strings.Builder
	for _, row := range t {
		var line strings.Builder
		for column, cell := range row {
			cell = Safe(cell)
			line.WriteString(cell + strings.Repeat(" ", widths[column]-uniseg.StringWidth(cell)+2))
		}
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return text.String()
}

// JSON prints a value. A protobuf message has the form that the API gives it, zero values included.
func JSON(w io.Writer, value any) (err error) {
	var compact []byte
	if message, ok := value.(proto.Message); ok {
		compact, err = protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(message)
	} else {
		compact, err = json.Marshal(value)
	}
	if err != nil {
		return err
	}
	// JSON lets DEL, the C1 controls and bidirectional overrides stand for themselves.
	escaped := escape(string(compact), func(r rune) (units string) {
		for _, unit := range utf16.AppendRune(nil, r) {
			units += fmt.Sprintf(`\u%04x`, unit)
		}
		return units
	})
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(escaped), "", "  "); err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, &indented)
	return err
}

// Safe spells out every character that a terminal might obey instead of showing.
func Safe(text string) string {
	return escape(text, func(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") })
}

func escape(text string, spell func(rune) string) string {
	const joiner, nonJoiner = '\u200d', '\u200c' // parts of emoji, and of Persian and Indic words
	var safe strings.Builder
	for _, r := range text {
		if strconv.IsGraphic(r) || r == joiner || r == nonJoiner {
			safe.WriteRune(r)
		} else {
			safe.WriteString(spell(r))
		}
	}
	return safe.String()
}

// Time formats a time for a cell, in UTC. An unset one is empty.
func Time(t *timestamppb.Timestamp) string {
	if t == nil {
		return ""
	}
	return t.AsTime().Format(time.RFC3339)
}
