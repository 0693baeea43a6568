package entity

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/repo/entities"
)

// plainName is a name that PostgreSQL reads the same with quotes and without.
var plainName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,62}$`)

// Validate names every fault of a set of modules that shows without a database.
func Validate(modules ...Module) error { return newRegistry(modules).err() }

// ValidateModels is Validate for modules that may still lack their first migration.
func ValidateModels(modules ...Module) error {
	r := newRegistry(modules)
	r.faults = slices.DeleteFunc(r.faults, func(fault error) bool { return strings.HasSuffix(fault.Error(), noMigrations) })
	return r.err()
}

const noMigrations = "it has models but no migrations: `migrate draft` writes the first"

// A registry is a set of modules, with their valid models and all their faults.
type registry struct {
	models []registered
	owners map[string]owner // by table
	faults []error
}

type registered struct {
	*entities.Model
	declared Model
	module   *Module
}

type owner struct {
	schema string
	model  reflect.Type
}

func newRegistry(modules []Module) *registry {
	r := &registry{owners: map[string]owner{}}
	for i := range modules {
		module := &modules[i]
		if slices.ContainsFunc(modules[:i], func(other Module) bool { return other.Schema == module.Schema }) {
			r.fault(module, "another module owns this schema too")
		}
		r.checkSchema(module)
		for _, model := range module.Models {
			r.add(module, model)
		}
	}
	return r
}

func (r *registry) checkSchema(m *Module) {
	builtIn := slices.ContainsFunc(migrations.BuiltIn(), func(s migrations.Schema) bool { return s.Name == m.Schema })
	switch {
	case !plainName.MatchString(m.Schema):
		r.fault(m, "a schema's name is up to 63 lower-case letters, digits and underscores, and starts with a letter")
	case builtIn || m.Schema == "public" || m.Schema == "information_schema" || strings.HasPrefix(m.Schema, "pg_"):
		r.fault(m, "this schema belongs to nexus or to PostgreSQL")
	}
	if m.Side != Realm && m.Side != Accounts {
		r.fault(m, "its side is neither Realm nor Accounts")
	}
	if len(m.Migrations) == 0 && len(m.Models) > 0 {
		r.fault(m, noMigrations)
	}
	seen := map[string]bool{}
	for i, migration := range m.Migrations {
		switch {
		case migration == nil || migration.ID == "" || migration.Migrate == nil:
			r.fault(m, "Migrations[%d] needs an ID and a Migrate function", i)
		case seen[migration.ID]:
			r.fault(m, "migration %s is listed twice", migration.ID)
		default:
			seen[migration.ID] = true
		}
	}
}

func (r *registry) add(m *Module, declared Model) {
	value := reflect.Indirect(reflect.ValueOf(declared))
	if value.Kind() != reflect.Struct {
		r.fault(m, "a model must be a struct or point to one, unlike this %T", declared)
		return
	}
	table, candidate := declared.TableName(), owner{m.Schema, value.Type()}
	if first, taken := r.owners[table]; taken {
		if first == candidate {
			r.fault(m, "%s is listed twice", candidate.model)
		} else {
			r.fault(m, "table %s has two owners: %s here, and %s in module %q", table, candidate.model, first.model, first.schema)
		}
		return
	}
	r.owners[table] = candidate

	before := len(r.faults)
	switch schema, name, qualified := strings.Cut(table, "."); {
	case !qualified:
		r.fault(m, "table %s of %s is unqualified: name it %s.%s", table, candidate.model, m.Schema, table)
	case schema != m.Schema:
		r.fault(m, "table %s of %s is outside the module's schema", table, candidate.model)
	case !plainName.MatchString(name) || name == "migrations":
		r.fault(m, "table %s of %s needs a name in lower-case snake_case, other than migrations", table, candidate.model)
	}
	model, faults := entities.Parse(declared)
	for _, fault := range faults {
		r.fault(m, "%v", fault)
	}
	if len(r.faults) == before {
		r.models = append(r.models, registered{model, declared, m})
	}
}

// bind compares each valid model with its table, and gives the store those that match.
func (r *registry) bind(ctx context.Context, s *Store) error {
	for _, model := range r.models {
		db := s.database(model.module.Side)
		differences, err := db.Differences(ctx, model.declared)
		if err != nil {
			return err
		}
		for _, difference := range differences {
			r.fault(model.module, "%s", difference)
		}
		if len(differences) > 0 {
			continue
		}
		table, err := entities.Bind(ctx, db, model.Model)
		if err != nil {
			r.fault(model.module, "%v", err)
		}
		s.tables[model.Type()] = boundTable{table, model.module.Side}
	}
	return nil
}

func (r *registry) fault(m *Module, format string, args ...any) {
	r.faults = append(r.faults, fmt.Errorf("  module %q: %s", m.Schema, fmt.Sprintf(format, args...)))
}

func (r *registry) err() error {
	if len(r.faults) == 0 {
		return nil
	}
	return fmt.Errorf("the game's modules are not valid:\n%w", errors.Join(r.faults...))
}
