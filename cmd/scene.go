package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
)

func (a *app) sceneCommand() *cobra.Command {
	list := &cobra.Command{Use: "list [PREFIX]", Short: "List scenes, newest first, or search their names"}
	request := &adminapi.SearchScenesRequest{Page: searching(list)}
	list.Flags().StringVar(&request.World, "world", "", "only the scenes of the world with this `name`")
	return group("scene", "See who hosts which zone or dungeon", operate(a, list, sceneTables,
		func(ctx context.Context, c *admin.Commands, _ []string) (*adminapi.ScenePage, error) {
			return c.SearchScenes(ctx, request)
		}))
}

func sceneTables(found *adminapi.ScenePage) []output.Table {
	return []output.Table{output.List(found.Scenes, func(s *api.Scene) []string {
		status := s.Status.String()
		if s.HostLapsed {
			status += " (host lapsed)"
		}
		return []string{
			number(s.Id), s.World, s.Name, s.Type, status, s.HostName, s.Address, number(s.Population),
			idOrBlank(s.Party), idOrBlank(s.Character), output.Time(s.CreatedAt),
		}
	}, "ID", "WORLD", "SCENE", "TYPE", "STATUS", "HOST", "ADDRESS", "POPULATION", "PARTY", "OPENER", "CREATED")}
}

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
