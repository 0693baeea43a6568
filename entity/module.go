package entity

import (
	"context"

	"github.com/go-gormigrate/gormigrate/v2"
	"gorm.io/gorm/schema"

	"github.com/nexus/nexus/migrations"
)

// A Side is one of the two halves of a deployment's data. No transaction spans both.
type Side int

// The sides.
const (
	Realm    Side = iota // this world's data
	Accounts             // what every realm shares
)

func (s Side) String() string {
	if s == Accounts {
		return "accounts"
	}
	return "realm"
}

// A Model is a GORM model with an integer primary key, whose TableName is "schema.table".
// If it has an integer field called Version, a stale upsert is refused.
type Model = schema.Tabler

// A Module is a part of a game that owns a PostgreSQL schema. Declaring one does no I/O.
type Module struct {
	Schema string
	Side   Side
	Models []Model
	// Migrations build the schema, oldest first. [migrations.FromFiles] makes them from SQL files.
	Migrations []*gormigrate.Migration

	// Ready, if set, is called once every module has been validated, before the node listens.
	// An error stops the start.
	Ready func(context.Context, *Store) error
	// Run, if set, is the module's game loop. It starts when all are ready, and must return once its
	// context ends. The node serves until it has. An error shuts the node down.
	Run func(context.Context, *Store) error
	// Stopped, if set, is called after the final saves, when the store is closed.
	Stopped func()
}

// Schemas returns the built-in schemas and then the modules', in the order that they are migrated.
func Schemas(modules ...Module) []migrations.Schema {
	schemas := migrations.BuiltIn()
	for _, module := range modules {
		schemas = append(schemas, module.schema())
	}
	return schemas
}

func (m Module) schema() migrations.Schema {
	return migrations.Schema{Name: m.Schema, Migrations: m.Migrations}
}
