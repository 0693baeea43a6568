package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/repo"
)

func (a *app) draftCommand(target *string) *cobra.Command {
	var file string
	draft := &cobra.Command{
		Use: "draft", Short: "Print the SQL that would make a module's tables match its models", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			modules := slices.DeleteFunc(slices.Clone(a.modules), func(m entity.Module) bool { return *target != "" && m.Schema != *target })
			switch {
			case len(a.modules) == 0:
				return errors.New("this program has no modules: run the command of a game that passes its own to cmd.Main")
			case len(modules) != 1:
				return fmt.Errorf("choose a module with --target: one of %v", a.schemaNames()[len(migrations.BuiltIn()):])
			}
			return a.withAnyDatabase(cmd.Context(), func(db *repo.DB) error {
				sql, err := draftFor(cmd.Context(), db, modules[0])
				switch {
				case err != nil:
				case sql == "":
					fmt.Fprintf(cmd.ErrOrStderr(), "%s: the tables match the models\n", modules[0].Schema)
				case file == "":
					_, err = io.WriteString(cmd.OutOrStdout(), sql)
				default:
					err = writeDraft(file, sql)
				}
				return err
			})
		},
	}
	draft.Flags().StringVar(&file, "out", "", "write it to this new `file`")
	return draft
}

func draftFor(ctx context.Context, db *repo.DB, module entity.Module) (string, error) {
	if module.Side == entity.Accounts {
		db = db.Accounts()
	}
	// Or the draft would repeat what a pending migration does.
	if err := migrations.RequireApplied(db.Gorm(ctx), []migrations.Schema{{Name: module.Schema, Migrations: module.Migrations}}); err != nil {
		return "", err
	}
	return db.Draft(ctx, module.Models...)
}

func writeDraft(name, sql string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) //nolint:gosec // it is source code, where the user asked for it
	if err != nil {
		return err
	}
	_, err = file.WriteString(sql)
	return errors.Join(err, file.Close())
}
