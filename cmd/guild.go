package cmd

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
)

func (a *app) guildCommand() *cobra.Command {
	return group("guild", "See guilds, their members and their banks", a.guildListCommand(), a.guildShowCommand())
}

func (a *app) guildListCommand() *cobra.Command {
	tables := func(found *adminapi.GuildPage) []output.Table {
		return []output.Table{output.List(found.Guilds, func(g *adminapi.GuildSummary) []string {
			return []string{number(g.Id), g.Name, number(g.Members), number(g.Items)}
		}, "ID", "NAME", "MEMBERS", "ITEMS")}
	}
	return listCommand(a, "List guilds by name", tables, (*admin.Commands).SearchGuilds)
}

func (a *app) guildShowCommand() *cobra.Command {
	names := a.completing(func(ctx context.Context, c *admin.Commands, request *adminapi.PageRequest) []string {
		found, _ := c.SearchGuilds(ctx, request)
		return each(found.GetGuilds(), (*adminapi.GuildSummary).GetName)
	})
	tables := func(details *adminapi.HolderDetails) []output.Table {
		guild := details.Snapshot.GetGuild()
		members := output.List(slices.Sorted(maps.Keys(guild.Members)), func(id int64) []string {
			return []string{number(id), details.Names[id].GetName(), guild.Members[id]}
		}, "MEMBER", "NAME", "RANK")
		return append(withHoldings(output.Table{{"ID", number(details.Snapshot.Key)}, {"Name", guild.Name}}, details.Snapshot.Data), members)
	}
	return operate(a, taking("show NAME", "Show a guild's bank and members", names), tables,
		func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.HolderDetails, error) {
			return c.GetGuild(ctx, &adminapi.GuildRequest{Guild: args[0]})
		})
}
