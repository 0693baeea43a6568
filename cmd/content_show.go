package cmd

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/definitions"
	"github.com/nexus/nexus/internal/output"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/content"
)

func (a *app) contentShowCommand() *cobra.Command {
	command := taking("show [KIND] [ID]", "Print the stored kinds, the definitions of one, or one definition")
	addJSONFlag(command)
	command.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withDatabase(cmd.Context(), func(db *repo.DB) error {
			catalog := content.NewCatalog(db)
			switch len(args) {
			case 0:
				return showKinds(cmd, catalog)
			case 1:
				return showKind(cmd, catalog, definitions.Kind(args[0]))
			}
			found, err := catalog.GetDefinition(cmd.Context(), &api.GetDefinitionRequest{Kind: definitions.Kind(args[0]), Id: args[1]})
			if err != nil {
				return err
			}
			return show(cmd, json.RawMessage(found.Json), definitionTable(found))
		})
	}
	return command
}

func showKinds(cmd *cobra.Command, catalog content.Catalog) error {
	summary, err := catalog.GetContentVersion(cmd.Context(), nil)
	if err != nil {
		return err
	}
	return show(cmd, summary, summaryTables(summary)...)
}

func showKind(cmd *cobra.Command, catalog content.Catalog, kind string) error {
	all, err := api.AllDefinitions(kind, "", func(r *api.ListDefinitionsRequest) (*api.DefinitionPage, error) {
		return catalog.ListDefinitions(cmd.Context(), r)
	})
	if err != nil {
		return err
	}
	bodies := make([]json.RawMessage, len(all))
	for i, definition := range all {
		bodies[i] = json.RawMessage(definition.Json)
	}
	return show(cmd, bodies, definitionTable(all...))
}

func definitionTable(all ...*api.Definition) output.Table {
	return output.List(all, func(d *api.Definition) []string { return []string{d.Id, d.Json} }, "ID", "DEFINITION")
}
