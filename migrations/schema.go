// Package migrations holds each schema's history and applies it with gormigrate.
//
// A migration is a numbered SQL file in its schema's folder. It never refers to the models,
// and once released it is never edited. Older binaries go on running after it, unless it is [Breaking].
package migrations

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/go-gormigrate/gormigrate/v2"
	"gorm.io/gorm"
)

//go:embed */*.sql
var files embed.FS

var builtIn = []string{"account", "realm", "ops", "content"}

// A Schema is a PostgreSQL schema and the migrations that build it, oldest first.
type Schema struct {
	Name       string
	Migrations []*gormigrate.Migration
}

// BuiltIn returns the schemas of nexus itself, in the order that `nexus migrate` applies them.
// No schema refers to another, so any order works.
func BuiltIn() (schemas []Schema) {
	for _, name := range builtIn {
		schemas = append(schemas, Schema{name, FromFiles(files, name)})
	}
	return schemas
}

// FromFiles makes a migration of each .sql file in a folder, in the order of their names.
func FromFiles(files fs.FS, folder string) (migrations []*gormigrate.Migration) {
	paths, _ := fs.Glob(files, path.Join(folder, "*.sql")) // fails only on a malformed pattern
	for _, file := range paths {
		migrations = append(migrations, &gormigrate.Migration{
			ID: strings.TrimSuffix(path.Base(file), ".sql"),
			Migrate: func(tx *gorm.DB) error {
				ddl, err := fs.ReadFile(files, file)
				if err != nil {
					return err
				}
				// Some editors start a file with a byte order mark.
				if err := tx.Exec(strings.TrimPrefix(string(ddl), "\ufeff")).Error; err != nil {
					return fmt.Errorf("%s: %w", file, err)
				}
				return nil
			},
		})
	}
	return migrations
}

func (s Schema) history() string { return s.Name + ".migrations" }
