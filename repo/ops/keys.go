// Package ops holds the SQL of the ops schema: API keys, the audit, settings and nodes' reports.
// Each function runs on the transaction or connection that it is given.
package ops

import (
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/ops"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/page"
)

// CreateKey stores a key.
func CreateKey(tx repo.Tx, key *ops.APIKey) error {
	err := tx.Create(key).Error
	if repo.Violated(err) == "api_keys_name_key" {
		return api.Refuse(api.Code_NAME_TAKEN, "name", "there is already a key named %q, in use or revoked", key.Name)
	}
	return err
}

// RevokeKey revokes a key for good. Revoking it again succeeds.
func RevokeKey(tx repo.Tx, name string) (key ops.APIKey, err error) {
	if refusal := api.CheckLabel("name", name); refusal != nil {
		return key, refusal
	}
	err = tx.Raw(`UPDATE ops.api_keys SET revoked_at = coalesce(revoked_at, now()) WHERE name = ? RETURNING *`, name).
		Scan(&key).Error
	if err == nil && key.ID == 0 {
		err = api.Refuse(api.Code_NOT_FOUND, "name", "there is no key named %q", name)
	}
	return key, err
}

// LiveKeys returns every key that is not revoked.
func LiveKeys(db *gorm.DB) (keys []ops.APIKey, err error) {
	err = db.Where("revoked_at IS NULL").Find(&keys).Error
	return keys, err
}

// ListKeys lists keys by name, revoked ones too.
func ListKeys(db *gorm.DB, r page.Request) (page.Of[ops.APIKey], error) {
	return page.ByName(db, r, "name", func(key ops.APIKey) string { return key.Name })
}
