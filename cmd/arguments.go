package cmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/admin"
)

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

func optional(args []string, index int) string {
	if index < len(args) {
		return args[index]
	}
	return ""
}

// completing completes an argument with the names that a search finds.
func (a *app) completing(search func(context.Context, *admin.Commands, *adminapi.PageRequest) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
		var err error
		if a.config, err = config.Load(a.configFile); err == nil { // --config is parsed only now
			_ = a.withCommands(cmd.Context(), func(ctx context.Context, c *admin.Commands) error {
				names = search(ctx, c, &adminapi.PageRequest{Prefix: typed})
				return nil
			})
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func oneOf[S ~string](choices []S) cobra.CompletionFunc {
	return cobra.FixedCompletions(each(choices, func(choice S) string { return string(choice) }), cobra.ShellCompDirectiveNoFileComp)
}

func anyFile(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

func folders(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}
