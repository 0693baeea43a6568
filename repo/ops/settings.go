package ops

import (
	"context"

	"github.com/nexus/nexus/models/ops"
	"github.com/nexus/nexus/repo"
)

// Settings returns the settings that have been set, by name.
func Settings(ctx context.Context, from repo.Reader) (map[string]string, error) {
	rows, err := repo.Scan[[]ops.Setting](ctx, from, `SELECT * FROM ops.settings`)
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
