package admin

import (
	"cmp"
	"context"
	"strings"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/accounts"
	"github.com/nexus/nexus/repo/page"
)

// parseRole reads a role in any case. Its refusal never quotes the text, which may be a misplaced password.
func parseRole(text string) (account.Role, error) {
	for _, role := range account.Roles() {
		if strings.EqualFold(text, string(role)) {
			return role, nil
		}
	}
	return "", api.Refuse(api.Code_INVALID, "role", "must be Regular, GameMaster or Administrator")
}

// AddAccount creates an account of any role.
func (c *Commands) AddAccount(ctx context.Context, r *adminapi.AddAccountRequest) (*api.Account, error) {
	return change(ctx, c, action.CreateAccount, cmp.Or(r.Account.GetUsername(), r.Account.GetEmail()), func(a *attempt) (*api.Account, error) {
		role, err := parseRole(cmp.Or(r.Role, string(account.Regular)))
		if err != nil {
			return nil, err
		}
		draft, err := c.signOn.Draft(ctx, r.Account)
		if err != nil {
			return nil, err
		}
		draft.Role, a.Details["role"] = role, string(role)
		err = a.commit(ctx, func(tx repo.Tx) error {
			err := accounts.Create(tx, &draft)
			a.KeyID = draft.ID
			return err
		})
		return accounts.Record{Account: draft}.Message(), err
	})
}

// GetAccount reads an account.
func (c *Commands) GetAccount(ctx context.Context, r *adminapi.AccountRequest) (*api.Account, error) {
	return read(ctx, c, action.ShowAccount, r.Account, func(db *repo.DB) (*api.Account, error) {
		record, err := findAccount(ctx, db, r.Account)
		return record.Message(), err
	})
}

// ListAccounts lists accounts, newest first, or searches their usernames and emails.
func (c *Commands) ListAccounts(ctx context.Context, r *adminapi.PageRequest) (*adminapi.AccountPage, error) {
	return read(ctx, c, action.ListAccounts, "", func(db *repo.DB) (*adminapi.AccountPage, error) {
		found, err := accounts.List(ctx, db, page.From(r))
		return &adminapi.AccountPage{Accounts: page.Map(found, accounts.Record.Message), Next: found.Next}, err
	})
}

// SetPassword resets an account's password.
func (c *Commands) SetPassword(ctx context.Context, r *adminapi.SetPasswordRequest) (*api.Account, error) {
	return change(ctx, c, action.ResetPassword, r.Account, func(a *attempt) (*api.Account, error) {
		record, err := a.account(ctx)
		if err != nil {
			return nil, err
		}
		credential, err := c.signOn.Hash(ctx, record.Login(), r.Password)
		if err != nil {
			return nil, err
		}
		return a.commitAccount(ctx, func(tx repo.Tx, held accounts.Record) error {
			return accounts.SetCredential(tx, held.ID, credential)
		})
	})
}

// SetRole changes an account's role.
func (c *Commands) SetRole(ctx context.Context, r *adminapi.SetRoleRequest) (*api.Account, error) {
	return c.changeAccount(ctx, action.SetAccountRole, r.Account, func(a *attempt, tx repo.Tx, held accounts.Record) error {
		role, err := parseRole(r.Role)
		if err != nil {
			return err
		}
		a.Details["from"], a.Details["to"] = string(held.Role), string(role)
		return accounts.SetRole(tx, held.ID, role)
	})
}

// changeAccount runs a command that changes an account, with all of its work in one transaction.
func (c *Commands) changeAccount(ctx context.Context, act action.Action, target string, work func(*attempt, repo.Tx, accounts.Record) error) (*api.Account, error) {
	return change(ctx, c, act, target, func(a *attempt) (*api.Account, error) {
		if _, err := a.account(ctx); err != nil {
			return nil, err
		}
		return a.commitAccount(ctx, func(tx repo.Tx, held accounts.Record) error { return work(a, tx, held) })
	})
}

// account finds the attempt's target.
func (a *attempt) account(ctx context.Context) (accounts.Record, error) {
	record, err := findAccount(ctx, a.db, a.Target)
	if err == nil {
		a.Target, a.KeyID = record.Login(), record.ID
	}
	return record, err
}

// commitAccount changes the account that was found, under its lock, and returns it as it then is.
func (a *attempt) commitAccount(ctx context.Context, work func(repo.Tx, accounts.Record) error) (*api.Account, error) {
	var record accounts.Record
	err := a.commit(ctx, func(tx repo.Tx) (err error) {
		if record, err = accounts.Hold(tx, a.KeyID); err != nil {
			return err
		}
		// Otherwise one game master could lock out everyone who is able to stop them.
		if record.Role != account.Regular && a.caller.Role != account.Administrator {
			return api.Refuse(api.Code_FORBIDDEN, "account", "only an Administrator may change the account of staff")
		}
		if err := work(tx, record); err != nil {
			return err
		}
		record, err = accounts.Get(ctx, tx, a.KeyID)
		return err
	})
	return record.Message(), err
}

// findAccount reads an account by its login, or by a reference such as id:7.
func findAccount(ctx context.Context, db repo.Reader, reference string) (accounts.Record, error) {
	if id, ok := api.ParseReference(reference); ok {
		return accounts.Get(ctx, db, id)
	}
	return accounts.Find(ctx, db, reference)
}
