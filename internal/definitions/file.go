package definitions

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

type format int

const (
	unknownFormat format = iota
	csvFormat
	textFormat // CSV, or else somebody's notes
	xlsxFormat
	jsonFormat
	yamlFormat
)

var (
	formats = map[string]format{
		".csv": csvFormat, ".tsv": csvFormat, ".txt": textFormat, ".xlsx": xlsxFormat,
		".json": jsonFormat, ".jsonc": jsonFormat, ".yaml": yamlFormat, ".yml": yamlFormat,
	}
	kindPattern = regexp.MustCompile(`^[\pL\pM\pN_-]+$`)
)

type file struct {
	path   string
	kind   string
	format format
	size   int
}

// Kind returns the kind that a file of this name holds: Items.weapons.csv holds items.
func Kind(name string) string {
	kind, _, _ := strings.Cut(name, ".")
	return fold(kind)
}

// findFiles lists the files at every depth, leaving out what editors hide.
func findFiles(folder fs.FS) (files []file, err error) {
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "~$") || entry.Name() == "__MACOSX"
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if hidden || entry.IsDir() || strings.HasSuffix(name, "~") {
			return nil
		}
		f := file{path: name, kind: Kind(entry.Name()), format: formats[strings.ToLower(path.Ext(name))]}
		if f.format != unknownFormat {
			info, err := fs.Stat(folder, name) // follows a link
			if err != nil {
				return err
			}
			f.size = int(info.Size())
		} else if _, err := fs.Stat(folder, strings.TrimSuffix(name, path.Ext(name))); err == nil && path.Ext(name) != "" {
			f.kind = "" // items.csv.meta only accompanies items.csv
		}
		files = append(files, f)
		return nil
	})
	return files, err
}

// decode returns a file's text, with \n for every line end. A byte order mark overrides the encoding.
func decode(raw []byte, named encoding.Encoding) ([]byte, *Fault) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(named.NewDecoder()), raw)
	text := bytes.ReplaceAll(bytes.ReplaceAll(decoded, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	switch unreadable, nul := bytes.IndexRune(text, utf8.RuneError), bytes.IndexByte(text, 0); {
	case err != nil:
		return text, faultAt(0, "%v", err)
	case utf8.Valid(raw) && utf8.RuneCount(raw) < len(raw) && !bytes.HasSuffix(raw, decoded):
		return text, faultAt(0, "is UTF-8, which --encoding would garble: save it with a byte order mark, or save every file as UTF-8 and leave the option out")
	case unreadable >= 0 && !utf8.Valid(raw):
		return text, faultAt(lineCount(text[:unreadable]), "is not %v: save the file as UTF-8, or for CSV name its encoding, as in --encoding windows-1252", named)
	case nul >= 0:
		return text, faultAt(lineCount(text[:nul]), "holds a NUL character: remove it, or save the file as UTF-8 text")
	}
	return text, nil
}

// rows parses a file and counts its lines. A file that is not meant as definitions has nil rows and no fault.
func (r *reader) rows(f file, raw []byte) (_ rows, lines int, _ *Fault) {
	skip := func(what string) { r.Skipped(f.path, what) }
	if f.format == xlsxFormat {
		return workbookRows(raw, skip)
	}
	named := unicode.UTF8
	if r.Encoding != nil && (f.format == csvFormat || f.format == textFormat) {
		named = r.Encoding
	}
	text, fault := decode(raw, named)
	var documents []value
	switch {
	case f.format == textFormat && findHeader(text) == nil:
		skip("it has no column named id")
		return nil, 0, nil
	case fault != nil, len(bytes.TrimSpace(text)) == 0:
	case f.format == yamlFormat:
		documents, fault = readYAML(text)
	case f.format == jsonFormat:
		documents = make([]value, 1)
		documents[0], fault = readJSON(text, 1)
	default:
		found, fault := csvRows(text)
		return found, lineCount(text), fault
	}
	if fault == nil && len(documents) == 0 { // a failed export must not empty the kind
		fault = faultAt(0, "is empty: delete it, or for a kind without definitions leave its header or write []")
	}
	var all []value
	for i := 0; i < len(documents) && fault == nil; i++ {
		var found []value
		found, fault = rowsOf(documents[i], f.kind, skip)
		all = append(all, found...)
	}
	return func(yield func(value, *Fault) bool) {
		for _, row := range all {
			if !yield(row, nil) {
				return
			}
		}
	}, lineCount(text), fault
}

func lineCount(text []byte) int { return bytes.Count(text, []byte("\n")) + 1 }
