package cmd

import (
	"context"

	"github.com/spf13/cobra"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/admin"
)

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
