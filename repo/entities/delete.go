package entities

import (
	"reflect"

	"github.com/nexus/nexus/models"
	"gorm.io/gorm"

	"github.com/nexus/nexus/repo"
)

// Delete removes those of the rows that exist.
func (t *Table) Delete(tx repo.Tx, ids []int64) error {
	model := reflect.New(t.Type()).Interface()
	rows := tx.Model(model).Where(t.key+" = ANY(?::bigint[])", models.Array[int64](ids)).Session(&gorm.Session{})
	// A soft-deleted row stays, and a write from before the deletion would bring it back.
	if t.version != nil && len(t.schema.DeleteClauses) > 0 {
		if err := rows.UpdateColumn(t.version.DBName, gorm.Expr(quote(t.version.DBName)+" + 1")).Error; err != nil {
			return err
		}
	}
	return rows.Delete(model).Error
}
