// Package definitions reads a game's content from the CSV, JSON and YAML files that designers save.
// The same definitions give the same result in every format. What is ambiguous is a fault, never a guess.
package definitions

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"golang.org/x/text/encoding"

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
	// Progress hears how many of the files' bytes have been read.
	Progress func(done, total int)
	// Skipped hears of each file that is in none of the formats.
	Skipped func(path string)
}

type reader struct {
	Options
	kinds       map[string]map[string]located // by folded id
	templates   []template
	faults      Faults
	count, size int
}

type located struct {
	*content.Definition
	file string
	line int
}

// Read reads and checks a folder. If anything in its files is wrong, the error is Faults.
func Read(folder fs.FS, options Options) (*content.Set, error) {
	files, skipped, err := findFiles(folder)
	if err != nil {
		return nil, err
	}
	if options.Skipped != nil {
		for _, path := range skipped {
			options.Skipped(path)
		}
	}
	total, done := 0, 0
	for _, f := range files {
		total += f.size
	}
	switch {
	case len(files) == 0:
		return nil, errors.New("the folder has no .csv, .json or .yaml file")
	case total > maxSize:
		return nil, fmt.Errorf("the files hold %d MiB, and the limit is %d", total>>20, maxSize>>20)
	}

	r := &reader{Options: options, kinds: map[string]map[string]located{}}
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
	return set, nil
}

func (r *reader) readFile(folder fs.FS, f file, done, total int) *Fault {
	text, fault := f.text(folder, r.Encoding)
	if fault != nil {
		return fault
	}
	rows, fault := f.rows(text)
	if fault != nil {
		return fault
	}
	if r.kinds[f.kind] == nil {
		r.kinds[f.kind] = map[string]located{}
	}
	lines := lineCount(text)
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
	set := &content.Set{}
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
