package ops

import (
	"gorm.io/gorm"

	"github.com/nexus/nexus/models/ops"
	"github.com/nexus/nexus/repo"
)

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
func Sessions(db *gorm.DB, hash []byte) (found []ops.Session, err error) {
	if hash != nil {
		db = db.Where("hash = ?", hash)
	}
	err = db.Find(&found).Error
	return found, err
}
