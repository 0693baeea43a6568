package content

import (
	"crypto/sha256"
	"fmt"
	"hash"
)

// A Set is all of a game's content. Kinds are in order of name, and definitions of kind and id.
type Set struct {
	Kinds       []*Kind
	Definitions []*Definition
	Templates   []*Template
	// Skipped has, by kind, a file that bears the kind's name and was not read.
	Skipped map[string]string
}

// CheckSkipped fails if a file that was not read bears the name of one of these kinds,
// since a load would remove whatever definitions have been moved to it.
func (s *Set) CheckSkipped(kinds []*Kind) error {
	for _, kind := range kinds {
		if path, found := s.Skipped[kind.Name]; found {
			return fmt.Errorf("%q bears the name of the kind %s, but cannot be read as definitions: "+
				"save it as CSV or XLSX with an id column, or as JSON or YAML, or move it out of the folder", path, kind.Name)
		}
	}
	return nil
}

// Add appends a kind. Kinds, and the definitions of each, must come in order.
func (s *Set) Add(kind string, definitions []*Definition) {
	sum := sha256.New()
	for _, definition := range definitions {
		fmt.Fprintln(sum, definition.Body)
	}
	s.Kinds = append(s.Kinds, &Kind{Name: kind, Version: version(sum), Definitions: int64(len(definitions))})
	s.Definitions = append(s.Definitions, definitions...)
}

// Version names the content that these kinds make up, and is empty for none.
// It is a hash, so the same definitions have the same version in every database.
func Version(kinds []*Kind) string {
	if len(kinds) == 0 {
		return ""
	}
	sum := sha256.New()
	for _, kind := range kinds {
		fmt.Fprintln(sum, kind.Name, kind.Version)
	}
	return version(sum)
}

func version(sum hash.Hash) string { return fmt.Sprintf("%.8x", sum.Sum(nil)) }
