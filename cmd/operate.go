package cmd

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
	"github.com/nexus/nexus/internal/signon"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/state"
)

// withCommands runs audited commands as an Administrator: whoever has the connection string can do anything anyway.
func (a *app) withCommands(ctx context.Context, run func(context.Context, *admin.Commands) error) error {
	return a.withDatabase(ctx, func(db *repo.DB) error {
		ctx := admin.As(ctx, admin.Caller{Name: operatorName(), Channel: admin.CLI, Role: account.Administrator})
		return run(ctx, admin.New(db, state.NewOccasional(db, a.config), signon.New(db), nil))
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

// group makes a command that only holds others. Unlike cobra's own, it fails on one that it does not have.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}

// taking makes a command from its usage, such as "role LOGIN ROLE", which says how many arguments it takes.
// The completions are for those arguments, in order.
func taking(usage, short string, completions ...cobra.CompletionFunc) *cobra.Command {
	arguments, _, _ := strings.Cut(usage, " --")
	most := len(strings.Fields(arguments)) - 1
	least := most - strings.Count(arguments, "[")
	return &cobra.Command{
		Use: usage, Short: short, DisableFlagsInUseLine: true,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < least || len(args) > most {
				return fmt.Errorf("usage: %s", cmd.UseLine())
			}
			return nil
		},
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) < len(completions) {
				return completions[len(args)](cmd, args, typed)
			}
			return nil, cobra.ShellCompDirectiveNoFileComp
		},
	}
}

// completing completes an argument with the names that a search finds.
func (a *app) completing(search func(context.Context, *admin.Commands, *api.PageRequest) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
		var err error
		if a.config, err = config.Load(a.configFile); err == nil { // --config is parsed only now
			_ = a.withCommands(cmd.Context(), func(ctx context.Context, c *admin.Commands) error {
				names = search(ctx, c, &api.PageRequest{Prefix: typed})
				return nil
			})
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func oneOf[S ~string](choices []S) cobra.CompletionFunc {
	return cobra.FixedCompletions(each(choices, func(choice S) string { return string(choice) }), cobra.ShellCompDirectiveNoFileComp)
}

func each[T any](items []T, text func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return texts
}
