package cmd

import (
	"context"
	"fmt"
	"os"
	"os/user"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
	"github.com/nexus/nexus/internal/signon"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
)

// withCommands runs audited commands as an Administrator: whoever has the connection string can do anything anyway.
func (a *app) withCommands(ctx context.Context, run func(context.Context, *admin.Commands) error) error {
	return a.withDatabase(ctx, func(db *repo.DB) error {
		ctx := admin.As(ctx, admin.Caller{Name: operatorName(), Channel: admin.CLI, Role: account.Administrator})
		return run(ctx, admin.New(db, realm.NewForCommand(db, a.config), signon.New(db), nil))
	})
}

func operatorName() string {
	name := fmt.Sprint("uid", os.Getuid())
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	machine, _ := os.Hostname() // The user alone will do.
	return name + "@" + machine
}

// operate makes cmd run an audited command and show its result, as tables or with --json.
func operate[T any](a *app, cmd *cobra.Command, tables func(T) []output.Table,
	run func(ctx context.Context, c *admin.Commands, args []string) (T, error),
) *cobra.Command {
	addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withCommands(cmd.Context(), func(ctx context.Context, c *admin.Commands) error {
			result, err := run(ctx, c, args)
			if err != nil {
				return err
			}
			return show(cmd, result, tables(result)...)
		})
	}
	return cmd
}
