package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"

	"github.com/spf13/cobra"

	adminapi "github.com/nexus/nexus/api/admin"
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

// A method is one of admin.Commands, such as (*admin.Commands).ListKeys.
type method[R, T any] = func(*admin.Commands, context.Context, R) (T, error)

// send is operate for a command whose flags fill in the whole request.
func send[R, T any](a *app, cmd *cobra.Command, tables func(T) []output.Table, run method[R, T], request R) *cobra.Command {
	return operate(a, cmd, tables, func(ctx context.Context, c *admin.Commands, _ []string) (T, error) { return run(c, ctx, request) })
}

// listCommand makes a "list" command that has no filter but a prefix.
func listCommand[T any](a *app, short string, tables func(T) []output.Table, run method[*adminapi.PageRequest, T]) *cobra.Command {
	cmd := &cobra.Command{Use: "list [PREFIX]", Short: short}
	return send(a, cmd, tables, run, searching(cmd))
}

// export makes cmd print as JSON what its first argument names. A second argument
// names a file to write instead, which must be new, and which only its owner can read.
func export[T any](a *app, cmd *cobra.Command, read func(ctx context.Context, c *admin.Commands, name string) (T, error)) *cobra.Command {
	addJSONFlag(cmd) // as every operator's command takes it
	cmd.Flags().Lookup("json").Hidden = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withCommands(cmd.Context(), func(ctx context.Context, c *admin.Commands) (err error) {
			out := cmd.OutOrStdout()
			if path := optional(args, 1); path != "" && path != "-" {
				var file *os.File
				if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
					return err
				}
				defer func() {
					if err = errors.Join(err, file.Close()); err != nil {
						err = errors.Join(err, os.Remove(path))
					}
				}()
				out = file
			}
			value, err := read(ctx, c, args[0])
			if err != nil {
				return err
			}
			return output.JSON(out, value)
		})
	}
	return cmd
}
