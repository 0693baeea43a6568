package cmd

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
)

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
