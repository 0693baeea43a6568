package definitions_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

const firstSheet = "Sheet1"

// workbook returns a file with these rows, after edit has changed it.
func workbook(t *testing.T, edit func(*excelize.File) error, rows ...[]any) string {
	book := excelize.NewFile()
	for i, row := range rows {
		require.NoError(t, book.SetSheetRow(firstSheet, fmt.Sprint("A", i+1), &row))
	}
	if edit != nil {
		require.NoError(t, edit(book))
	}
	saved, err := book.WriteToBuffer()
	require.NoError(t, err)
	return saved.String()
}

func addSheet(heading string) func(*excelize.File) error {
	return func(book *excelize.File) error {
		if _, err := book.NewSheet("Other"); err != nil {
			return err
		}
		return book.SetCellStr("Other", "A1", heading)
	}
}

func TestAWorkbookIsReadAsItsCSVWouldBe(t *testing.T) {
	assert.Equal(t, bodies(t, "items.csv", "id,name,stats.weight,rare\n7,Épée,1.234,true\nbow,,3,"),
		bodies(t, "items.xlsx", workbook(t, addSheet("Notes"),
			[]any{"Items"}, nil, []any{"ID", "name", "stats.weight", "rare"}, []any{7, "Épée", 1.234, true}, nil, []any{"bow", nil, 3})))
}

func TestACellsFormatHidesNothingOfItsValue(t *testing.T) {
	for _, c := range []struct {
		style excelize.Style
		value float64
		want  string
	}{
		{excelize.Style{NumFmt: 3}, 1200.75, `1200.75`},
		{excelize.Style{NumFmt: 9}, 0.155, `0.155`},
		{excelize.Style{}, 0.30000000000000004, `0.3`},
		{excelize.Style{}, 123456789012, `123456789012`},
		{excelize.Style{CustomNumFmt: new(`[Red]0 "days"`)}, 2.5, `2.5`},
		{excelize.Style{CustomNumFmt: new("000")}, 7, `"007"`},
		{excelize.Style{NumFmt: 14}, 46085, `"2026-03-04"`},
		{excelize.Style{CustomNumFmt: new("DD/MM/YY")}, 46085, `"2026-03-04"`},
		{excelize.Style{NumFmt: 22}, 46085.75, `"2026-03-04 18:00:00"`},
		{excelize.Style{NumFmt: 20}, 0.0625, `"1:30:00"`},
	} {
		file := workbook(t, func(book *excelize.File) error {
			style, err := book.NewStyle(&c.style)
			require.NoError(t, err)
			return book.SetCellStyle(firstSheet, "B1", "B2", style)
		}, []any{"id", "v"}, []any{"a", c.value})
		assert.Equal(t, `{"id":"a","v":`+c.want+`}`, bodies(t, "items.xlsx", file))
	}
}

func TestAWorkbookThatCannotBeReadWholeIsAFault(t *testing.T) {
	header := []any{"id", "v"}
	archive := func(part zip.FileHeader) string {
		var file bytes.Buffer
		writer := zip.NewWriter(&file)
		_, err := writer.CreateRaw(&part)
		require.NoError(t, err)
		require.NoError(t, writer.Close())
		return file.String()
	}
	wide := [][]any{append(make([]any, excelize.MaxColumns-1), "far")}
	for range 600 {
		wide = append(wide, header)
	}
	for want, file := range map[string]string{
		`items.xlsx:3: v: "#REF!" is a spreadsheet's error`:      workbook(t, nil, header, nil, []any{"a", "#REF!"}),
		`the sheets "Sheet1" and "Other" both have an id column`: workbook(t, addSheet("id"), header),
		`has formulas that were never calculated`: workbook(t, func(book *excelize.File) error {
			return book.SetCellFormula(firstSheet, "B2", "1+1")
		}, header, []any{"a"}),
		`items.xlsx:1: looks like a row, but stands above`: workbook(t, nil, []any{"a", 1, 2}, []any{"id", "v", "w", "x"}),
		`its cells take more than 128 MiB`:                 workbook(t, nil, wide...),
		`unpacks to more than 128 MiB`:                     archive(zip.FileHeader{Name: "sheet1.xml", UncompressedSize64: 1 << 30}),
		`is damaged`:                                       archive(zip.FileHeader{Name: "sheet1.xml", CRC32: 1}),
	} {
		_, err := read("items.xlsx", file)
		assert.ErrorContains(t, err, want)
	}
}
