package cmd

import (
	"context"

	"github.com/spf13/cobra"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
)

func (a *app) hostCommand() *cobra.Command {
	list := &cobra.Command{Use: "list [PREFIX]", Short: "List game servers, or search their names"}
	request := searching(list)
	tables := func(found *adminapi.HostPage) []output.Table { return []output.Table{hostTable(found.Hosts)} }
	return group("host", "See the realm's game servers", operate(a, list, tables,
		func(ctx context.Context, c *admin.Commands, _ []string) (*adminapi.HostPage, error) {
			return c.ListHosts(ctx, request)
		}))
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
