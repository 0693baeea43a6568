package migrations

import (
	"fmt"
	"slices"

	"gorm.io/gorm"
)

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
