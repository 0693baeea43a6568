// Package accounts holds the SQL of the account schema.
// It touches no other schema.
package accounts

import (
	"cmp"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
)

// maxSuspensions bounds those in force or yet to start, since every sign-on reads them.
const maxSuspensions = 32

// Hold locks an account's row until the transaction ends, and then reads the account.
func Hold(tx repo.Tx, id int64) (Record, error) {
	if err := tx.Exec(`SELECT FROM account.accounts WHERE id = ? FOR NO KEY UPDATE`, id).Error; err != nil {
		return Record{}, err
	}
	return Get(tx.Statement.Context, tx, id)
}

// SetCredential replaces an account's credential.
func SetCredential(tx repo.Tx, id int64, c account.Credential) error {
	return tx.Model(&account.Account{ID: id}).Select("Scheme", "Salt", "Verifier").Updates(account.Account{Credential: c}).Error
}

// SetRole changes an account's role.
func SetRole(tx repo.Tx, id int64, role account.Role) error {
	return tx.Model(&account.Account{ID: id}).Update("role", role).Error
}

// SetLocked locks or unlocks an account.
func SetLocked(tx repo.Tx, id int64, locked bool) error {
	return tx.Exec(`UPDATE account.accounts SET locked_at = CASE WHEN ? THEN now() END WHERE id = ?`, locked, id).Error
}

// Suspend adds a suspension to an account that the transaction holds.
func Suspend(tx repo.Tx, held Record, suspension account.Suspension) error {
	if len(held.Suspensions) >= maxSuspensions {
		return api.Refuse(api.Code_TOO_LARGE, "account", "already has %d suspensions: lift them first", maxSuspensions)
	}
	suspension.AccountID = held.ID
	return tx.Create(&suspension).Error
}

// Unsuspend ends the suspensions that are in force, which stay as history, and drops those yet to start.
func Unsuspend(tx repo.Tx, id int64) error {
	if err := tx.Delete(&account.Suspension{}, "account_id = ? AND starts_at > now()", id).Error; err != nil {
		return err
	}
	return tx.Exec(`UPDATE account.suspensions SET ends_at = now()
		WHERE account_id = ? AND (ends_at IS NULL OR ends_at > now())`, id).Error
}

// Create stores an account with an empty wallet, and sets its ID. The role is Regular unless one is given.
func Create(tx repo.Tx, a *account.Account) error {
	if err := CleanLogins(a); err != nil {
		return err
	}
	a.ID, a.Role = 0, cmp.Or(a.Role, account.Regular)
	err := tx.Create(a).Error
	switch repo.Violated(err) {
	case "accounts_email_key":
		return api.Refuse(api.Code_NAME_TAKEN, "email", "another account has that email")
	case "accounts_username_key":
		return api.Refuse(api.Code_NAME_TAKEN, "username", "another account has that username")
	}
	if err != nil {
		return err
	}
	return tx.Create(&account.Wallet{AccountID: a.ID}).Error
}
