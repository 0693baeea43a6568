package console

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/account"
)

type accountPage struct {
	*api.Account
	Actions    []action
	Wallet     *api.Snapshot
	Characters []*adminapi.CharacterSummary
	More       bool // there are more than those listed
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

var suspensionLengths = []choice{
	{"1h", "1 hour"}, {"24h", "1 day"}, {"72h", "3 days"}, {"168h", "1 week"}, {"720h", "30 days"}, {"8760h", "1 year"}, {"forever", "For ever"},
}

func (c *Console) accountActions(v *visit, a *api.Account) []action {
	target := &adminapi.AccountRequest{Account: v.reference()}
	mayBar := v.Administrator() || a.Role == string(account.Regular)
	return []action{{
		Name: "suspend", Label: "Suspend", Destructive: true, Offered: mayBar, done: "The account is suspended.",
		About: "Its characters are kicked, and it cannot sign on until the time is up.",
		Fields: []field{
			{Name: "length", Label: "For", Value: "72h", Choices: suspensionLengths},
			{Name: "reason", Label: "Reason", Hint: "The player is told this."},
		},
		run: func(form url.Values) error {
			request := &adminapi.SuspendAccountRequest{Account: target.Account, Reason: form.Get("reason")}
			if length, err := time.ParseDuration(form.Get("length")); err == nil {
				request.End = &adminapi.SuspendAccountRequest_Duration{Duration: durationpb.New(length)}
			} else {
				request.End = &adminapi.SuspendAccountRequest_Forever{Forever: form.Get("length") == "forever"}
			}
			return errorOf(c.commands.SuspendAccount(v.ctx, request))
		},
	}, {
		Name: "unsuspend", Label: "Unsuspend", Offered: mayBar && len(a.Suspensions) > 0, done: "The suspensions are lifted.",
		About: "This lifts the suspensions in force or yet to start. A lock stays.",
		run:   func(url.Values) error { return errorOf(c.commands.UnsuspendAccount(v.ctx, target)) },
	}, {
		Name: "lock", Label: "Lock", Destructive: true, Offered: mayBar && !a.Locked, done: "The account is locked.",
		About: "Its characters are kicked, and it cannot sign on until it is unlocked.",
		run:   func(url.Values) error { return errorOf(c.commands.LockAccount(v.ctx, target)) },
	}, {
		Name: "unlock", Label: "Unlock", Offered: mayBar && a.Locked, done: "The account is unlocked.",
		About: "It can sign on again, unless it is suspended.",
		run:   func(url.Values) error { return errorOf(c.commands.UnlockAccount(v.ctx, target)) },
	}, {
		Name: "role", Label: "Set role", Offered: v.Administrator(), done: "The role is set.",
		About:  "A GameMaster or an Administrator can sign in to this console. The change holds at once.",
		Fields: []field{{Name: "role", Label: "Role", Value: a.Role, Choices: choicesOf(account.Roles())}},
		run: func(form url.Values) error {
			return errorOf(c.commands.SetRole(v.ctx, &adminapi.SetRoleRequest{Account: target.Account, Role: form.Get("role")}))
		},
	}, {
		Name: "password", Label: "Reset password", Offered: v.Administrator(), done: "The password is reset.",
		About:  "The old one stops working, and the account's console sessions end.",
		Fields: []field{{Name: "password", Label: "New password", Type: "password"}},
		run: func(form url.Values) error {
			return errorOf(c.commands.SetPassword(v.ctx, &adminapi.SetPasswordRequest{Account: target.Account, Password: form.Get("password")}))
		},
	}, {
		Name: "export", Label: "Export", Offered: v.Administrator(),
		About: "This downloads all that this realm stores about the person. It names staff and quotes their reasons, so read it before you pass it on.",
		download: func() (string, proto.Message, error) {
			file, err := c.commands.ExportAccount(v.ctx, target)
			return fmt.Sprint("account-", v.id()), file, err
		},
	}, {
		Name: "erase", Label: "Erase", Destructive: true, Offered: v.Administrator(), done: "The account has been erased.", leadsTo: "accounts",
		About:  "This destroys the account, its characters in every realm, and all that they own, online or not. It cannot be undone.",
		Fields: []field{{Name: "login", Label: "Type its login to confirm"}},
		run: func(form url.Values) error {
			if !strings.EqualFold(strings.TrimSpace(form.Get("login")), cmp.Or(a.Username, a.Email)) {
				return api.Refuse(api.Code_INVALID, "login", "must be this account's, as shown above")
			}
			return errorOf(c.commands.EraseAccount(v.ctx, target))
		},
	}}
}
