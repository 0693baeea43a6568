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
	"slices"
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

// Status says which of a schema's migrations a database has.
type Status struct {
	Applied, Pending []string
	// Unknown are those of Applied that this binary lacks.
	Unknown []string
}

// Status reads the schema's history. It changes nothing and needs no DDL rights.
func (s Schema) Status(db *gorm.DB) (Status, error) {
	var status Status
	var exists bool
	err := db.Raw(`SELECT to_regclass(?) IS NOT NULL`, s.history()).Scan(&exists).Error
	if err == nil && exists {
		err = db.Table(s.history()).Order("id").Pluck("id", &status.Applied).Error
	}
	if err != nil {
		return Status{}, fmt.Errorf("read the migrations of %s: %w", s.Name, err)
	}
	status.Unknown = slices.Clone(status.Applied)
	for _, migration := range s.Migrations {
		status.Unknown = slices.DeleteFunc(status.Unknown, func(id string) bool { return id == migration.ID })
		if !slices.Contains(status.Applied, migration.ID) {
			status.Pending = append(status.Pending, migration.ID)
		}
	}
	return status, nil
}

// RequireApplied fails, saying what to do, if any migration of these schemas is pending, or if this binary is too old for one.
func RequireApplied(db *gorm.DB, schemas []Schema) error {
	for _, schema := range schemas {
		status, err := schema.usableStatus(db)
		if err != nil {
			return err
		}
		if len(status.Pending) > 0 {
			return fmt.Errorf("migration %s of schema %s is pending: run `nexus migrate`", status.Pending[0], schema.Name)
		}
	}
	return nil
}
