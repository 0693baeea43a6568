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
