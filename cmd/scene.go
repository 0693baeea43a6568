package cmd

import (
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
	return group("scene", "See who hosts which zone or dungeon", send(a, list, sceneTables, (*admin.Commands).SearchScenes, request))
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
