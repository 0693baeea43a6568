package migrations

import (
	"database/sql"
	"fmt"

	"github.com/go-gormigrate/gormigrate/v2"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Apply runs the schema's pending migrations in one transaction, vacuums the schema if there
// were any, and returns their ids. Racing callers take turns, and each migration runs once.
func (s Schema) Apply(db *gorm.DB) ([]string, error) {
	var status Status
	err := db.Transaction(func(tx *gorm.DB) (err error) {
		// gormigrate takes no lock of its own.
		if err := tx.Exec(`SELECT pg_advisory_xact_lock(hashtextextended(?, 0))`, s.history()).Error; err != nil {
			return err
		}
		if status, err = s.Status(tx); err != nil || len(status.Pending) == 0 {
			return err
		}
		if len(status.Applied) == 0 {
			if err := tx.Exec(`CREATE SCHEMA IF NOT EXISTS ?`, clause.Table{Name: s.Name}).Error; err != nil {
				return err
			}
		}
		return gormigrate.New(tx, &gormigrate.Options{TableName: s.history()}, s.Migrations).Migrate()
	}, &sql.TxOptions{Isolation: sql.LevelReadCommitted}) // so that a turn sees what the last one did
	if err != nil {
		return nil, fmt.Errorf("migrate %s: %w", s.Name, err)
	}
	if len(status.Pending) == 0 {
		return nil, nil
	}
	if err := s.vacuum(db); err != nil {
		return status.Pending, fmt.Errorf("vacuum %s: %w", s.Name, err)
	}
	return status.Pending, nil
}

// vacuum leaves out empty tables. Once the planner knows that one is empty it scans it, and keeps
// such plans while the table fills, until the next analysis.
func (s Schema) vacuum(db *gorm.DB) error {
	var tables string
	err := db.Raw(`SELECT string_agg(name, ', ') FROM pg_tables, format('%I.%I', schemaname, tablename) AS name
		WHERE CASE WHEN schemaname = ? THEN pg_relation_size(name) > 0 END`, s.Name).Scan(&tables).Error
	if err != nil {
		return err
	}
	return db.Exec(`VACUUM (ANALYZE) ` + tables).Error // never of nothing, since the history has rows
}
