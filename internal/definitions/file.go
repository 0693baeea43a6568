package definitions

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nexus/nexus/api"
)

type format int

const (
	csvFormat format = iota + 1
	jsonFormat
	yamlFormat
)

var (
	formats = map[string]format{
		".csv": csvFormat, ".tsv": csvFormat, ".json": jsonFormat, ".jsonc": jsonFormat, ".yaml": yamlFormat, ".yml": yamlFormat,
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

// findFiles lists the definition files at every depth, and the other files, leaving out what editors hide.
func findFiles(folder fs.FS) (files []file, skipped []string, err error) {
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "~$") || entry.Name() == "__MACOSX"
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if hidden || entry.IsDir() {
			return nil
		}
		format := formats[strings.ToLower(path.Ext(name))]
		if format == 0 {
			skipped = append(skipped, name)
			return nil
		}
		info, err := fs.Stat(folder, name) // follows a link
		if err != nil {
			return err
		}
		files = append(files, file{name, Kind(entry.Name()), format, int(info.Size())})
		return nil
	})
	return files, skipped, err
}

// text reads the file with \n for every line end. A byte order mark overrides the encoding.
func (f file) text(folder fs.FS, sheets encoding.Encoding) ([]byte, *Fault) {
	if !kindPattern.MatchString(f.kind) || len(f.kind) > api.MaxLabelSize {
		return nil, faultAt(0, "%q is no name for a kind: rename the file with letters, digits, - and _", f.kind)
	}
	raw, err := fs.ReadFile(folder, f.path)
	if err != nil {
		return nil, faultAt(0, "%v", err)
	}
	decoder := encoding.UTF8Validator
	if sheets != nil && f.format == csvFormat {
		decoder = sheets.NewDecoder()
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(decoder), raw)
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	if err != nil {
		return nil, faultAt(lineCount(text), "is not UTF-8: save the file as UTF-8, or for CSV name its encoding, as in --encoding windows-1252")
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return nil, faultAt(lineCount(text[:at]), "holds a NUL character: remove it, or save the file as UTF-8 text")
	}
	return text, nil
}

func (f file) rows(text []byte) (rows, *Fault) {
	var documents []value
	var fault *Fault
	switch {
	case len(bytes.TrimSpace(text)) == 0:
	case f.format == csvFormat:
		return csvRows(text)
	case f.format == yamlFormat:
		documents, fault = readYAML(text)
	default:
		documents = make([]value, 1)
		documents[0], fault = readJSON(text, 1)
	}
	if fault == nil && len(documents) == 0 { // a failed export must not empty the kind
		fault = faultAt(0, "is empty: delete it, or for a kind without definitions leave its header or write []")
	}
	var all []value
	for i := 0; i < len(documents) && fault == nil; i++ {
		var found []value
		found, fault = rowsOf(documents[i], f.kind)
		all = append(all, found...)
	}
	return func(yield func(value, *Fault) bool) {
		for _, row := range all {
			if !yield(row, nil) {
				return
			}
		}
	}, fault
}

func lineCount(text []byte) int { return bytes.Count(text, []byte("\n")) + 1 }
