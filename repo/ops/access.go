// Package ops holds the SQL of the ops schema: API keys, the audit, settings and nodes' reports.
package ops

import (
	"context"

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
func LiveKeys(ctx context.Context, from repo.Reader) ([]ops.APIKey, error) {
	return repo.Scan[[]ops.APIKey](ctx, from, `SELECT * FROM ops.api_keys WHERE revoked_at IS NULL`)
}

// ListKeys lists keys by name, revoked ones too.
func ListKeys(ctx context.Context, from repo.Reader, r page.Request) (page.Of[ops.APIKey], error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (page.Of[ops.APIKey], error) {
		return page.ByName(db, r, "name", func(key ops.APIKey) string { return key.Name })
	})
}

// maxSessions is how many browsers one account may have signed in.
const maxSessions = 16

// StartSession stores a session, and ends the account's oldest if it has too many.
func StartSession(tx repo.Tx, session ops.Session) error {
	if err := tx.Create(&session).Error; err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM ops.sessions WHERE hash IN (
		SELECT hash FROM ops.sessions WHERE account_id = ? ORDER BY expires_at DESC OFFSET ?)`, session.AccountID, maxSessions).Error
}

// EndSession removes a session, if it is there.
func EndSession(tx repo.Tx, hash []byte) error {
	return tx.Delete(&ops.Session{}, "hash = ?", hash).Error
}

// Sessions returns the stored sessions: all, or with a hash only that one.
func Sessions(ctx context.Context, from repo.Reader, hash []byte) ([]ops.Session, error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (found []ops.Session, err error) {
		if hash != nil {
			db = db.Where("hash = ?", hash)
		}
		err = db.Find(&found).Error
		return found, err
	})
}
