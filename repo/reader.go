package repo

import (
	"context"

	"gorm.io/gorm"
)

// A Reader is where a query runs: a *DB, or a Tx for one that must see the transaction's locks and writes.
type Reader interface {
	Read(ctx context.Context, work func(db *gorm.DB) error) error
}

// Read runs queries inside the transaction, under the context that it began with.
func (tx Tx) Read(_ context.Context, work func(db *gorm.DB) error) error { return work(tx.DB) }

// Read returns what a query finds, or the zero value with an error.
func Read[T any](ctx context.Context, from Reader, query func(db *gorm.DB) (T, error)) (T, error) {
	var found, none T
	err := from.Read(ctx, func(db *gorm.DB) (err error) {
		found, err = query(db)
		return err
	})
	if err != nil {
		return none, err
	}
	return found, nil
}

// Scan is Read for one statement of plain SQL.
func Scan[T any](ctx context.Context, from Reader, sql string, values ...any) (T, error) {
	return Read(ctx, from, func(db *gorm.DB) (found T, err error) {
		err = db.Raw(sql, values...).Scan(&found).Error
		return found, err
	})
}
