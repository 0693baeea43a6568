package definitions

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// cellSize is what an empty cell takes in memory.
const cellSize = 16

var (
	// formatLiteral is a part of a number format that stands for itself, or names a colour or a locale.
	formatLiteral = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)
	padded        = regexp.MustCompile(`^00+$`)
)

// workbookRows reads the one visible sheet that has an id column, if there is one.
func workbookRows(raw []byte, skip func(string)) (found rows, lines int, fault *Fault) {
	if fault := checkArchive(raw); fault != nil {
		return nil, 0, fault
	}
	book, err := excelize.OpenReader(bytes.NewReader(raw), excelize.Options{UnzipXMLSizeLimit: maxSize}) // or it uses temporary files
	if err == nil {
		defer book.Close()
		err = plainFormats(book)
	}
	if err != nil {
		return nil, 0, faultAt(0, "is not a valid workbook: %v", err)
	}
	if uncalculated(book) {
		return nil, 0, faultAt(0, "has formulas that were never calculated: open it in a spreadsheet program and save it")
	}
	var table string
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			skip(fmt.Sprintf("its sheet %q, which is hidden", name))
			continue
		}
		records, err := sheetRecords(book, name)
		switch at := slices.IndexFunc(records, record.isHeader); {
		case err != nil:
			return nil, 0, faultAt(0, "the sheet %q cannot be read: %v", name, err)
		case at < 0:
			skip(fmt.Sprintf("its sheet %q, which has no column named id", name))
		case table != "":
			return nil, 0, faultAt(0, "the sheets %q and %q both have an id column: save each as a file that is named for its kind, or hide one", table, name)
		default:
			table, lines = name, records[len(records)-1].line
			found, fault = sheetRows(records[:at], records[at], records[at+1:], true)
		}
	}
	return found, lines, fault
}

// checkArchive bounds what a workbook unpacks to, and verifies its checksums: excelize reads a damaged sheet as a shorter one.
func checkArchive(raw []byte) *Fault {
	archive, err := zip.NewReader(bytes.NewReader(raw), int64(len(raw)))
	if err != nil {
		return faultAt(0, "is not a workbook, or has a password: save it as .xlsx without one")
	}
	room := uint64(maxSize)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room { // the reader holds a part to the size that it declares
			return faultAt(0, "unpacks to more than %d MiB: split it, or save it as CSV", maxSize>>20)
		}
		room -= part.UncompressedSize64
		body, err := part.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, body)
		}
		if err != nil {
			return faultAt(0, "is damaged: %v", err)
		}
	}
	return nil
}

// sheetRecords returns the rows that are not empty, all of one width.
func sheetRecords(book *excelize.File, name string) (records []record, _ error) {
	sheet, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	width, size := 0, 0
	for line := 1; sheet.Next(); line++ {
		cells, err := sheet.Columns()
		if err != nil {
			return nil, err
		}
		if len(cells) > 0 {
			records = append(records, newRecord(line, cells))
		}
		// A workbook stores a repeated text once and an empty cell not at all, so its own size bounds neither.
		if width, size = max(width, len(cells)), size+len(strings.Join(cells, "")); size+len(records)*width*cellSize > maxSize {
			return nil, fmt.Errorf("its cells take more than %d MiB", maxSize>>20)
		}
	}
	for i, r := range records {
		records[i].cells = append(r.cells, make([]string, width-len(r.cells))...)
	}
	return records, sheet.Close()
}

// plainFormats makes cells show their whole value, and dates and times show in one way.
// Only a code that is padded with zeros keeps its format.
func plainFormats(book *excelize.File) error {
	if book.Styles.CellXfs == nil {
		return nil
	}
	for i := range len(book.Styles.CellXfs.Xf) {
		style, err := book.GetStyle(i)
		if err != nil {
			return err
		}
		id, custom, plain := style.NumFmt, "", &excelize.Style{}
		if style.CustomNumFmt != nil {
			id, custom = 0, formatLiteral.ReplaceAllString(strings.ToLower(*style.CustomNumFmt), "")
		}
		// The numbers are those of the built-in formats.
		date := strings.ContainsAny(custom, "yd") || id >= 14 && id <= 17 || id == 22 || id >= 27 && id <= 31 || id == 36 || id >= 50 && id <= 58
		clock := strings.ContainsAny(custom, "hs:") || id >= 18 && id <= 22 || id >= 32 && id <= 35 || id >= 45 && id <= 47
		switch {
		case date && clock:
			plain.CustomNumFmt = new("yyyy-mm-dd hh:mm:ss")
		case date:
			plain.CustomNumFmt = new("yyyy-mm-dd")
		case clock:
			plain.CustomNumFmt = new("[h]:mm:ss")
		case padded.MatchString(custom):
			continue
		default:
			book.Styles.CellXfs.Xf[i].NumFmtID = nil
			continue
		}
		made, err := book.NewStyle(plain)
		if err != nil {
			return err
		}
		book.Styles.CellXfs.Xf[i].NumFmtID = book.Styles.CellXfs.Xf[made].NumFmtID
	}
	return nil
}

// uncalculated reports whether a script wrote formulas, and left their values out or marked them as stale.
func uncalculated(book *excelize.File) (found bool) {
	mark := []byte("</f></c>")
	if props, err := book.GetCalcProps(); err == nil && props.FullCalcOnLoad != nil && *props.FullCalcOnLoad {
		mark = []byte("</f>")
	}
	for _, part := range book.Pkg.Range {
		xml, _ := part.([]byte)
		found = found || bytes.Contains(xml, mark)
	}
	return found
}
