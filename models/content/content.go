// Package content holds the GORM models of the content schema, which is rebuilt from a game's files.
package content

import "gorm.io/gorm/schema"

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
