package cmd

import (
	"context"

	"github.com/spf13/cobra"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
	"github.com/nexus/nexus/internal/settings"
)

func (a *app) settingsCommand() *cobra.Command {
	names := oneOf(each(settings.All(), func(s settings.Setting) string { return s.Name }))
	values := func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		setting, _ := settings.Named(args[0])
		return setting.Choices, cobra.ShellCompDirectiveNoFileComp
	}

	return group("settings", "Change what may change while nexus runs",
		operate(a, taking("get NAME", "Print a setting's value", names),
			func(s *adminapi.Setting) []output.Table { return []output.Table{{{s.Value}}} },
			func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.Setting, error) {
				return c.GetSetting(ctx, &adminapi.GetSettingRequest{Name: args[0]})
			}),
		operate(a, taking("set NAME VALUE", "Change a setting on every node", names, values),
			func(s *adminapi.Setting) []output.Table { return settingTables(s) },
			func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.Setting, error) {
				return c.SetSetting(ctx, &adminapi.SetSettingRequest{Name: args[0], Value: args[1]})
			}),
		listCommand(a, "List the settings",
			func(found *adminapi.SettingPage) []output.Table { return settingTables(found.Settings...) }, (*admin.Commands).ListSettings),
	)
}

func settingTables(all ...*adminapi.Setting) []output.Table {
	return []output.Table{output.List(all, func(s *adminapi.Setting) []string {
		return []string{s.Name, s.Value, s.Description}
	}, "NAME", "VALUE", "MEANING")}
}
