package cmd

import (
	"context"

	"github.com/spf13/cobra"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
)

func (a *app) hostCommand() *cobra.Command {
	tables := func(found *adminapi.HostPage) []output.Table { return []output.Table{hostTable(found.Hosts)} }
	list := listCommand(a, "List game servers, or search their names", tables, (*admin.Commands).ListHosts)
	return group("host", "See the realm's game servers, or end one", list, a.hostEndCommand())
}

func (a *app) hostEndCommand() *cobra.Command {
	names := a.completing(func(ctx context.Context, c *admin.Commands, request *adminapi.PageRequest) []string {
		found, _ := c.ListHosts(ctx, request)
		return each(found.GetHosts(), (*adminapi.HostSummary).GetName)
	})
	cmd := taking("end NAME-OR-ID", "Free a game server's players at once, and lose what it has not saved", names)
	tables := func(h *adminapi.HostSummary) []output.Table {
		return []output.Table{output.Line("Ended the host %s (%d). Other hosts may claim its players.", h.Name, h.Id)}
	}
	return operate(a, cmd, tables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.HostSummary, error) {
		return c.EndHost(ctx, &adminapi.HostRequest{Host: args[0]})
	})
}

func hostTable(hosts []*adminapi.HostSummary) output.Table {
	return output.List(hosts, func(h *adminapi.HostSummary) []string {
		state := "live"
		if h.Lapsed {
			state = "lapsed"
		}
		return []string{h.Name, h.Address, number(h.Population), state, output.Time(h.StartedAt), number(h.Id)}
	}, "HOST", "ADDRESS", "POPULATION", "STATE", "STARTED", "ID")
}
