package ops

import (
	"gorm.io/gorm"

	"github.com/nexus/nexus/models/ops"
	"github.com/nexus/nexus/repo"
)

// Settings returns the settings that have been set, by name.
func Settings(db *gorm.DB) (map[string]string, error) {
	var rows []ops.Setting
	err := db.Find(&rows).Error
	values := make(map[string]string, len(rows))
	for _, row := range rows {
		values[row.Name] = row.Value
	}
	return values, err
}

// SetSetting stores a value. It returns the one that it replaced, or nil.
func SetSetting(tx repo.Tx, name, value string) (before *string, err error) {
	err = tx.Raw(`INSERT INTO ops.settings (name, value) VALUES (?, ?)
		ON CONFLICT (name) DO UPDATE SET value = excluded.value RETURNING OLD.value`, name, value).Row().Scan(&before)
	return before, err
}
