// Package accounts holds the SQL of the account schema.
// Each function runs on the transaction or connection that it is given, and touches no other schema.
package accounts

import (
	"cmp"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
)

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
