// Package content holds the GORM models of the content schema, which is rebuilt from a game's files.
package content

import (
	"crypto/sha256"
	"fmt"
	"hash"

	"gorm.io/gorm/schema"
)

// The kinds that mean something to nexus.
const (
	Items     = "items"
	Templates = "templates"
)

// Models lists every model of the schema.
func Models() []schema.Tabler { return []schema.Tabler{Kind{}, Definition{}, Template{}} }

// A Kind sums up the definitions that share it.
type Kind struct {
	Name        string `gorm:"primaryKey"`
	Version     string
	Definitions int64
}

func (Kind) TableName() string { return "content.kinds" }

// A Definition is one row of a game's files.
type Definition struct {
	Kind string `gorm:"primaryKey"`
	ID   string `gorm:"primaryKey"`
	Body string // a JSON object in one fixed form, so equal definitions have equal bodies
}

func (Definition) TableName() string { return "content.definitions" }

// A Template is a definition of the kind Templates, ready for creating characters from.
type Template struct {
	ID string `gorm:"primaryKey"`
	// Data is an api.Data. Its item ids only say what is inside what, and a container precedes its contents.
	Data []byte
}

func (Template) TableName() string { return "content.templates" }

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
