package cmd

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/definitions"
	"github.com/nexus/nexus/internal/output"
	contentmodel "github.com/nexus/nexus/models/content"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/content"
)

func (a *app) contentCommand() *cobra.Command {
	return group("content", "Load and inspect the game's definitions", a.contentLoadCommand(), contentCheckCommand(), a.contentShowCommand())
}

func (a *app) contentLoadCommand() *cobra.Command {
	load := taking("load DIR", "Replace the content with the definitions in a folder", folders)
	dryRun := load.Flags().Bool("dry-run", false, "report what would change, and write nothing")
	return withDefinitions(load, func(cmd *cobra.Command, dir string, set *contentmodel.Set) error {
		return a.withCommands(cmd.Context(), func(ctx context.Context, c *admin.Commands) (err error) {
			var report *content.Report
			if *dryRun {
				report, err = c.PreviewContent(ctx, dir, set)
			} else {
				bar := newProgress(cmd, "storing")
				report, err = c.LoadContent(ctx, dir, set, bar.set)
				bar.end(err)
			}
			if report == nil {
				return err
			}
			return cmp.Or(show(cmd, report, reportTables(report, *dryRun)...), err)
		})
	})
}

func contentCheckCommand() *cobra.Command {
	check := taking("check DIR", "Check the definitions in a folder, without a database", folders)
	return withDefinitions(check, func(cmd *cobra.Command, _ string, set *contentmodel.Set) error {
		summary := content.Summary(set.Kinds)
		return show(cmd, summary, summaryTables(summary)...)
	})
}

// withDefinitions makes cmd read the folder that its argument names, and then run.
func withDefinitions(cmd *cobra.Command, run func(cmd *cobra.Command, dir string, set *contentmodel.Set) error) *cobra.Command {
	addJSONFlag(cmd)
	addProgressFlag(cmd)
	encoding := cmd.Flags().String("encoding", "", "the `name` of the CSV files' encoding, such as windows-1252 (default UTF-8)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir, err := filepath.Abs(args[0])
		if info, statErr := os.Stat(dir); cmp.Or(err, statErr) != nil {
			return cmp.Or(err, statErr)
		} else if !info.IsDir() {
			return fmt.Errorf("%s is a file: name the folder that holds all of the content", args[0])
		}
		bar := newProgress(cmd, "reading")
		options := definitions.Options{Progress: bar.set, Skipped: func(path, why string) {
			cmd.PrintErrf("Skipped %s: %s\n", output.Safe(path), output.Safe(why))
		}}
		if *encoding != "" {
			if options.Encoding, err = htmlindex.Get(*encoding); err != nil {
				return fmt.Errorf("--encoding %q is unknown: give a name such as windows-1252, shift_jis or gbk", *encoding)
			}
		}
		set, err := definitions.Read(os.DirFS(dir), options)
		if bar.end(err); err != nil {
			return err
		}
		return run(cmd, dir, set)
	}
	return cmd
}

func summaryTables(summary *api.ContentVersion) []output.Table {
	if summary.Version == "" {
		return []output.Table{output.Line("No content is loaded.")}
	}
	return []output.Table{output.List(summary.Kinds, func(kind *api.ContentKind) []string {
		return []string{kind.Name, number(kind.Definitions), kind.Version}
	}, "KIND", "DEFINITIONS", "VERSION"), output.Line("Version %s.", summary.Version)}
}

func reportTables(report *content.Report, dryRun bool) []output.Table {
	const named = 8 // --json has them all
	counts := output.Table{{"KIND", "ADDED", "CHANGED", "REMOVED", "UNCHANGED"}}
	var details output.Table
	for _, kind := range report.Kinds {
		row := []string{kind.Kind}
		for i, ids := range [][]string{kind.Added, kind.Changed, kind.Removed} {
			row = append(row, fmt.Sprint(len(ids)))
			some := strings.Join(ids[:min(len(ids), named)], ", ")
			if len(ids) > named {
				some += fmt.Sprintf(" and %d more", len(ids)-named)
			}
			if some != "" {
				details = append(details, []string{kind.Kind, strings.ToLower(counts[0][i+1]), some})
			}
		}
		counts = append(counts, append(row, fmt.Sprint(kind.Unchanged)))
	}
	tables := []output.Table{counts}
	if len(details) > 0 {
		tables = append(tables, details)
	}
	if len(report.InUse) > 0 {
		tables = append(tables, output.List(report.InUse, func(use content.Use) []string {
			return []string{use.Definition, number(use.Items)}
		}, "REMOVED BUT IN USE", "STORED ITEMS (KEPT)"))
	}
	switch {
	case report.Version == report.Previous:
		return append(tables, output.Line("Version %s is already loaded.", report.Version))
	case dryRun:
		return append(tables, output.Line("Would load version %s. Nothing was written.", report.Version))
	}
	return append(tables, output.Line("Loaded version %s.", report.Version))
}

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
