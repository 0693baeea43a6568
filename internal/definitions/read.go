// Package definitions reads a game's content from the spreadsheets, JSON and YAML that designers save.
// The same definitions give the same result in every format. What is ambiguous is a fault, never a guess.
package definitions

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/content"
)

// The limits of one load. Sizes are in bytes.
const (
	maxDefinitions    = 500_000
	MaxDefinitionSize = 1 << 20   // as JSON
	maxSize           = 128 << 20 // of all files, and of all definitions as JSON
)

// Options are all optional.
type Options struct {
	// Encoding is that of CSV files without a byte order mark, if it is not UTF-8.
	Encoding encoding.Encoding
	// Progress is told how many of the files' bytes have been read.
	Progress func(done, total int)
	// Skipped is told of each file, or part of one, that is not read as definitions.
	Skipped func(path, why string)
}

type reader struct {
	Options
	kinds       map[string]map[string]located // by folded id
	skipped     map[string]string             // a file of each kind that has one
	templates   []template
	faults      Faults
	count, size int
}

type located struct {
	*content.Definition
	file string
	line int
}

// Read reads and checks a folder. If anything inside its files is wrong, the error is Faults.
func Read(folder fs.FS, options Options) (*content.Set, error) {
	files, err := findFiles(folder)
	if err != nil {
		return nil, err
	}
	if options.Skipped == nil {
		options.Skipped = func(string, string) {}
	}
	total, done := 0, 0
	for _, f := range files {
		total += f.size
	}
	if total > maxSize {
		return nil, fmt.Errorf("the files hold %d MiB, and the limit is %d", total>>20, maxSize>>20)
	}

	r := &reader{Options: options, kinds: map[string]map[string]located{}, skipped: map[string]string{}}
	for _, f := range files {
		r.faults.add(f.path, r.readFile(folder, f, done, total))
		done += f.size
	}
	set := r.gather()
	if len(r.faults) == 0 { // or a reference would be blamed for a fault in what it refers to
		set.Templates = r.compileTemplates()
	}
	if len(r.faults) > 0 {
		return nil, r.faults
	}
	if len(set.Kinds) == 0 {
		return nil, errors.New("the folder has no definitions in a .csv, .tsv, .txt, .xlsx, .json or .yaml file")
	}
	return set, set.CheckSkipped(set.Kinds)
}

func (r *reader) readFile(folder fs.FS, f file, done, total int) *Fault {
	if f.format == unknownFormat {
		r.Skipped(f.path, "it is not CSV, XLSX, JSON or YAML")
		r.skipped[f.kind] = f.path
		return nil
	}
	raw, err := fs.ReadFile(folder, f.path)
	if err != nil {
		return faultAt(0, "%v", err)
	}
	rows, lines, fault := r.rows(f, raw)
	switch {
	case fault != nil:
		return fault
	case rows == nil:
		r.skipped[f.kind] = f.path
		return nil
	case !kindPattern.MatchString(f.kind) || len(f.kind) > api.MaxLabelSize:
		return faultAt(0, "%q is no name for a kind: rename the file with letters, digits, - and _", f.kind)
	case r.kinds[f.kind] == nil:
		r.kinds[f.kind] = map[string]located{}
	}
	for row, fault := range rows {
		if fault == nil {
			fault = r.add(f, row)
		}
		if r.faults.add(f.path, fault); r.faults.full() {
			break
		}
		if r.count > maxDefinitions || r.size > maxSize {
			return faultAt(row.line, "passes the limit of %d definitions or %d MiB in all", maxDefinitions, maxSize>>20)
		}
		if r.Progress != nil && r.count%1000 == 0 {
			r.Progress(done+f.size*row.line/lines, total)
		}
	}
	return nil
}

func (r *reader) gather() *content.Set {
	set := &content.Set{Skipped: r.skipped}
	for _, kind := range slices.Sorted(maps.Keys(r.kinds)) {
		definitions := make([]*content.Definition, 0, len(r.kinds[kind]))
		for _, d := range r.kinds[kind] {
			definitions = append(definitions, d.Definition)
		}
		slices.SortFunc(definitions, func(a, b *content.Definition) int { return cmp.Compare(a.ID, b.ID) })
		set.Add(kind, definitions)
	}
	return set
}

// add makes a definition of a row, by the rules that all formats share.
func (r *reader) add(f file, row value) *Fault {
	if row.shape != object {
		return faultAt(row.line, "expected a definition, which is an object with an id, and found %.40q", row.text)
	}
	for i := range row.fields {
		field := &row.fields[i]
		if field.name = fold(field.name); field.name == "id" && field.shape == scalar {
			id := strings.TrimSpace(field.text) // text, even if it looks like a number
			field.value = scalarValue(field.line, id, id)
		}
	}
	id := row.get("id")
	if fault := checkID(id); fault != nil {
		return fault
	}
	switch first, repeated := r.kinds[f.kind][fold(id.text)]; {
	case repeated && first.ID == id.text:
		return faultAt(id.line, "the id %q is repeated: %s:%d has it too", id.text, first.file, first.line)
	case repeated:
		return faultAt(id.line, "the id %q is too like %q at %s:%d", id.text, first.ID, first.file, first.line)
	}
	body, fault := row.json()
	if fault != nil {
		return fault
	}
	r.count, r.size = r.count+1, r.size+len(body)
	if len(body) > MaxDefinitionSize {
		return faultAt(row.line, "%q is over the limit of %d bytes", id.text, MaxDefinitionSize)
	}
	r.kinds[f.kind][fold(id.text)] = located{&content.Definition{Kind: f.kind, ID: id.text, Body: body}, f.path, id.line}
	if f.kind == content.Templates {
		r.templates = append(r.templates, template{f.path, row})
	}
	return nil
}

func checkID(id value) *Fault {
	switch {
	case id.shape == list || id.shape == object:
		return faultAt(id.line, "the id must be text or a number")
	case id.text == "":
		return faultAt(id.line, "the row has no id")
	case len(id.text) > api.MaxLabelSize:
		return faultAt(id.line, "the id %.40q is over the limit of %d bytes", id.text, api.MaxLabelSize)
	case strings.ContainsFunc(id.text, func(r rune) bool { return !unicode.IsPrint(r) }):
		return faultAt(id.line, "the id %+q holds a character that cannot be seen", id.text)
	}
	return nil
}
