package migrations

import (
	"database/sql"
	"fmt"
	"time"

	"github.com/go-gormigrate/gormigrate/v2"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Saves queue behind a migration that waits for a table, so it soon gives up. Its first wait is too short to fail a
// batch of saves. Later ones outlast a batch's own, so that steady play cannot keep it out for ever.
const (
	firstLockWait   = 50 * time.Millisecond
	longestLockWait = 400 * time.Millisecond
)

// Apply runs the schema's pending migrations in one transaction, vacuums the schema if there
// were any, and returns their ids. Racing callers take turns, and each migration commits once.
//
// If a table is in use, as during a backup, it rolls back, waits holding nothing, and starts again.
func (s Schema) Apply(db *gorm.DB) ([]string, error) { return s.ApplyReporting(db, func(string) {}) }

// ApplyReporting is Apply, and tells waiting which sessions it is held up by.
func (s Schema) ApplyReporting(db *gorm.DB, waiting func(sessions string)) ([]string, error) {
	applied, err := s.attempt(db, firstLockWait)
	for lockWait := firstLockWait; lostLock(err); {
		lockWait = min(2*lockWait, longestLockWait)
		if err = s.awaitHolders(db, waiting); err == nil {
			applied, err = s.attempt(db, lockWait)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("migrate %s: %w", s.Name, err)
	}
	if len(applied) == 0 {
		return nil, nil
	}
	if err := s.vacuum(db); err != nil {
		return applied, fmt.Errorf("vacuum %s: %w", s.Name, err)
	}
	return applied, nil
}

func (s Schema) attempt(db *gorm.DB, lockWait time.Duration) ([]string, error) {
	var status Status
	err := db.Transaction(func(tx *gorm.DB) (err error) {
		// gormigrate takes no lock of its own.
		if err := tx.Exec(`SELECT pg_advisory_xact_lock(hashtextextended(?, 0))`, s.history()).Error; err != nil {
			return err
		}
		if status, err = s.usableStatus(tx); err != nil || len(status.Pending) == 0 {
			return err
		}
		if err := tx.Exec(`SELECT set_config('lock_timeout', ?, true)`, lockWait.String()).Error; err != nil {
			return err
		}
		if len(status.Applied) == 0 {
			if err := tx.Exec(`CREATE SCHEMA IF NOT EXISTS ?`, clause.Table{Name: s.Name}).Error; err != nil {
				return err
			}
		}
		// An older binary may write neither while a migration converts the rows, nor to a table that it has made.
		if err := s.stopOlderBinaries(tx, status.Pending); err != nil {
			return err
		}
		if err := gormigrate.New(tx, &gormigrate.Options{TableName: s.history()}, s.Migrations).Migrate(); err != nil {
			return err
		}
		return s.stopOlderBinaries(tx, status.Pending)
	}, &sql.TxOptions{Isolation: sql.LevelReadCommitted}) // so that each caller sees what the one before it did
	return status.Pending, err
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
	// To shorten a table's file it would have to lock saves out.
	return db.Exec(`VACUUM (ANALYZE, SKIP_LOCKED, TRUNCATE false) ` + tables).Error // never of nothing, since the history has rows
}
