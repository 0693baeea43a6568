package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo/accounts"
)

func (a *app) accountCommand() *cobra.Command {
	simple := func(verb, short string, run method[*adminapi.AccountRequest, *api.Account]) *cobra.Command {
		return operate(a, taking(verb+" LOGIN", short, a.logins()), accountTables,
			func(ctx context.Context, c *admin.Commands, args []string) (*api.Account, error) {
				return run(c, ctx, &adminapi.AccountRequest{Account: args[0]})
			})
	}
	return group("account", "Create, find, bar and erase accounts",
		a.accountCreateCommand(), a.accountListCommand(), a.accountPasswdCommand(), a.accountRoleCommand(), a.accountSuspendCommand(),
		a.accountExportCommand(), a.accountEraseCommand(),
		simple("show", "Show an account", (*admin.Commands).GetAccount),
		simple("lock", "Bar an account until it is unlocked, and kick it", (*admin.Commands).LockAccount),
		simple("unlock", "Lift a lock", (*admin.Commands).UnlockAccount),
		simple("unsuspend", "Lift an account's suspensions", (*admin.Commands).UnsuspendAccount),
	)
}

func (a *app) accountCreateCommand() *cobra.Command {
	cmd := taking("create LOGIN [Regular|GameMaster|Administrator]", "Create an account; LOGIN is a username or an email",
		cobra.NoFileCompletions, oneOf(account.Roles()))
	email := cmd.Flags().String("email", "", "an `address` to go with a username")
	password := addPasswordFlag(cmd)
	return operate(a, cmd, accountTables, func(ctx context.Context, c *admin.Commands, args []string) (_ *api.Account, err error) {
		draft := &api.CreateAccountRequest{Username: args[0], Email: *email}
		if accounts.IsEmail(args[0]) {
			if *email != "" {
				return nil, errors.New("with --email, LOGIN must be a username")
			}
			draft.Username, draft.Email = "", args[0]
		}
		if draft.Password, err = password(); err != nil {
			return nil, err
		}
		return c.AddAccount(ctx, &adminapi.AddAccountRequest{Account: draft, Role: optional(args, 1)})
	})
}

func (a *app) accountListCommand() *cobra.Command {
	tables := func(found *adminapi.AccountPage) []output.Table {
		return []output.Table{output.List(found.Accounts, func(a *api.Account) []string {
			return []string{number(a.Id), a.Username, a.Email, a.Role, standing(a), output.Time(a.CreatedAt)}
		}, "ID", "USERNAME", "EMAIL", "ROLE", "STANDING", "CREATED")}
	}
	return listCommand(a, "List accounts, newest first, or search usernames and emails", tables, (*admin.Commands).ListAccounts)
}

func (a *app) accountPasswdCommand() *cobra.Command {
	cmd := taking("passwd LOGIN", "Reset an account's password", a.logins())
	password := addPasswordFlag(cmd)
	return operate(a, cmd, accountTables, func(ctx context.Context, c *admin.Commands, args []string) (*api.Account, error) {
		password, err := password()
		if err != nil {
			return nil, err
		}
		return c.SetPassword(ctx, &adminapi.SetPasswordRequest{Account: args[0], Password: password})
	})
}

func (a *app) accountRoleCommand() *cobra.Command {
	cmd := taking("role LOGIN Regular|GameMaster|Administrator", "Change an account's role", a.logins(), oneOf(account.Roles()))
	return operate(a, cmd, accountTables, func(ctx context.Context, c *admin.Commands, args []string) (*api.Account, error) {
		return c.SetRole(ctx, &adminapi.SetRoleRequest{Account: args[0], Role: args[1]})
	})
}

func (a *app) logins() cobra.CompletionFunc {
	return a.completing(func(ctx context.Context, c *admin.Commands, request *adminapi.PageRequest) []string {
		found, _ := c.ListAccounts(ctx, request)
		return each(found.GetAccounts(), func(a *api.Account) string {
			if a.Email == "" || a.Username != "" && strings.HasPrefix(strings.ToLower(a.Username), strings.ToLower(request.Prefix)) {
				return a.Username
			}
			return a.Email
		})
	})
}

func accountTables(a *api.Account) []output.Table {
	table := output.Table{
		{"ID", number(a.Id)}, {"Username", a.Username}, {"Email", a.Email}, {"Role", a.Role},
		{"Standing", standing(a)}, {"Scheme", cmp.Or(a.Scheme, "no password")}, {"Created", output.Time(a.CreatedAt)},
	}
	for _, s := range a.Suspensions {
		table = append(table, []string{"Suspension", fmt.Sprintf("%s to %s, by %s: %s",
			output.Time(s.StartsAt), cmp.Or(output.Time(s.EndsAt), "forever"), s.ImposedBy, s.Reason)})
	}
	return []output.Table{table}
}

func standing(a *api.Account) string {
	var marks []string
	if a.Locked {
		marks = append(marks, "locked")
	}
	if slices.ContainsFunc(a.Suspensions, (*api.Suspension).GetInForce) {
		marks = append(marks, "suspended")
	}
	return cmp.Or(strings.Join(marks, ", "), "good")
}

func (a *app) accountExportCommand() *cobra.Command {
	cmd := taking("export LOGIN [FILE]", "Write all that is stored about a person to a new JSON file or standard output", a.logins(), anyFile)
	return export(a, cmd, func(ctx context.Context, c *admin.Commands, login string) (*adminapi.AccountFile, error) {
		return c.ExportAccount(ctx, &adminapi.AccountRequest{Account: login})
	})
}

func (a *app) accountEraseCommand() *cobra.Command {
	cmd := taking("erase LOGIN --yes", "Remove an account and all that is stored about the person, for good", a.logins())
	sure := cmd.Flags().Bool("yes", false, "confirm it, since it cannot be undone")
	tables := func(erased *adminapi.Erasure) []output.Table {
		list := func(ids []int64) string { return strings.Join(each(ids, number), " ") }
		return []output.Table{{
			{"Erased account", number(erased.Account)}, {"Characters", list(erased.Characters)},
			{"Guilds", list(erased.Guilds)}, {"Plots", list(erased.Plots)},
		}}
	}
	return operate(a, cmd, tables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.Erasure, error) {
		if !*sure {
			return nil, errors.New("this destroys the account, its characters and all that they own, and cannot be undone: add --yes")
		}
		return c.EraseAccount(ctx, &adminapi.AccountRequest{Account: args[0]})
	})
}
