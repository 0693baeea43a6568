package entities

import (
	"context"
	"reflect"
	"time"
)

// stamp keeps GORM's convention for CreatedAt and UpdatedAt.
func (m *Model) stamp(ctx context.Context, row Row, now time.Time) error {
	for _, field := range m.stamped {
		if field.AutoUpdateTime != 0 || valueOf(field, row).IsZero() {
			if err := field.Set(ctx, row, now); err != nil {
				return err
			}
		}
	}
	return nil
}

// Stampable replaces rows with copies if a write would set their times, for a caller that needs them unchanged.
func (m *Model) Stampable(rows []Row) []Row {
	if m.stamped != nil {
		for i, row := range rows {
			rows[i] = reflect.New(row.Type()).Elem()
			rows[i].Set(row)
		}
	}
	return rows
}
