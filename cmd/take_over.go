package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/repo"
)

func (a *app) takeOverCommand() *cobra.Command {
	command := taking("take-over", "Let this recovered realm use the shared accounts database in place of its original")
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withAnyDatabase(cmd.Context(), func(db *repo.DB) error {
			if err := db.TakeOver(cmd.Context()); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "the accounts database now belongs to this copy of the realm")
			return nil
		})
	}
	return command
}
