package console

import (
	"cmp"
	"net/url"
	"strconv"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/account"
)

func (c *Console) accounts(v *visit) (*adminapi.AccountPage, error) {
	return c.commands.ListAccounts(v.ctx, v.page())
}

type accountPage struct {
	*api.Account
	Actions    []action
	Wallet     *api.Snapshot
	Characters []*adminapi.CharacterSummary
	More       bool // than are listed
}

func (c *Console) account(v *visit) (p accountPage, err error) {
	if p.Account, err = c.commands.GetAccount(v.ctx, &adminapi.AccountRequest{Account: v.reference()}); err != nil {
		return p, err
	}
	for _, deleted := range []bool{false, true} {
		found, err := c.commands.SearchCharacters(v.ctx, &adminapi.SearchCharactersRequest{Account: v.reference(), Deleted: deleted})
		if err != nil {
			return p, err
		}
		p.Characters, p.More = append(p.Characters, found.Characters...), p.More || found.Next != ""
	}
	wallet, err := c.commands.GetHolder(v.ctx, &adminapi.HolderRequest{Key: p.Id})
	p.Wallet, p.Actions = wallet.GetSnapshot(), c.accountActions(v, p.Account)
	return p, err
}

func (c *Console) changeAccount(v *visit) error {
	a, err := c.commands.GetAccount(v.ctx, &adminapi.AccountRequest{Account: v.reference()})
	if err != nil {
		return err
	}
	return v.choose(c.accountActions(v, a), cmp.Or(a.Username, a.Email), accountPath(a))
}

func accountPath(a *api.Account) string { return "accounts/" + strconv.FormatInt(a.GetId(), 10) }

func (c *Console) newAccount(v *visit) error {
	f := &form{Subject: "Accounts", Back: "accounts", action: action{
		Label: "Create an account", About: "It needs a username, an email or both.", done: "The account has been created.",
		Fields: []field{
			{Name: "username", Label: "Username", Optional: true},
			{Name: "email", Label: "Email", Optional: true},
			{Name: "password", Label: "Password", Type: "password"},
			{Name: "role", Label: "Role", Choices: choicesOf(account.Roles())},
		},
	}}
	f.run = func(form url.Values) error {
		made, err := c.commands.AddAccount(v.ctx, &adminapi.AddAccountRequest{Role: form.Get("role"), Account: &api.CreateAccountRequest{
			Username: form.Get("username"), Email: form.Get("email"), Password: form.Get("password"),
		}})
		if err == nil {
			f.Back = accountPath(made)
		}
		return err
	}
	v.serve(f)
	return nil
}
