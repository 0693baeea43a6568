package cmd

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/internal/output"
	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/repo"
)

func (a *app) migrateCommand() *cobra.Command {
	var target string
	onTarget := func(run func(context.Context, io.Writer, *repo.DB, []migrations.Schema) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, _ []string) error {
			if names := a.schemaNames(); target != "" && !slices.Contains(names, target) {
				return fmt.Errorf("--target %q is no schema: choose from %s", target, strings.Join(names, ", "))
			}
			return a.withAnyDatabase(cmd.Context(), func(db *repo.DB) error {
				if err := db.RequireMigratable(cmd.Context()); err != nil {
					return err
				}
				for _, database := range a.databases(db) {
					if db.SharesAccounts() {
						fmt.Fprintf(cmd.OutOrStdout(), "== the %s database\n", database.side)
					}
					here := slices.DeleteFunc(database.schemas, func(schema migrations.Schema) bool { return target != "" && schema.Name != target })
					if err := run(cmd.Context(), cmd.OutOrStdout(), database.db, here); err != nil {
						return err
					}
				}
				if cmd.Name() == "migrate" && target == "" {
					return db.Pair(cmd.Context())
				}
				return nil
			})
		}
	}
	migrate := &cobra.Command{Use: "migrate", Short: "Apply pending migrations", Args: cobra.NoArgs, RunE: onTarget(applyMigrations)}
	migrate.PersistentFlags().StringVar(&target, "target", "", "only this `schema`")
	cobra.CheckErr(migrate.RegisterFlagCompletionFunc("target", oneOf(a.schemaNames())))
	migrate.AddCommand(&cobra.Command{Use: "status", Short: "List applied and pending migrations", Args: cobra.NoArgs, RunE: onTarget(listMigrations)})
	migrate.AddCommand(a.draftCommand(&target))
	return migrate
}

func (a *app) schemaNames() (names []string) {
	for _, schema := range a.schemas {
		names = append(names, schema.Name)
	}
	return names
}

func applyMigrations(ctx context.Context, out io.Writer, db *repo.DB, schemas []migrations.Schema) error {
	for _, schema := range schemas {
		applied, err := schema.ApplyReporting(db.Gorm(ctx), func(sessions string) {
			fmt.Fprintf(out, "%s: waiting for %s to let go of the tables; saves go on meanwhile\n", schema.Name, output.Safe(sessions))
		})
		if len(applied) > 0 {
			fmt.Fprintf(out, "%s: applied %s\n", schema.Name, strings.Join(applied, ", "))
		} else if err == nil {
			fmt.Fprintf(out, "%s: up to date\n", schema.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func listMigrations(ctx context.Context, out io.Writer, db *repo.DB, schemas []migrations.Schema) error {
	table := output.Table{{"SCHEMA", "MIGRATION", "STATUS"}}
	for _, schema := range schemas {
		status, err := schema.Status(db.Gorm(ctx))
		if err != nil {
			return err
		}
		for _, id := range status.Applied {
			state := "applied"
			if slices.Contains(status.Unknown, id) {
				state = "applied by a newer binary"
			}
			table = append(table, []string{schema.Name, id, state})
		}
		for _, id := range status.Pending {
			table = append(table, []string{schema.Name, id, "pending"})
		}
	}
	return output.Tables(out, table)
}
