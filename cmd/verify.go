package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/verify"
)

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Check the stored world while it is live",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withDatabase(cmd.Context(), func(db *repo.DB) error {
				faults, err := verify.Run(cmd.Context(), db)
				if err != nil {
					return err
				}
				for _, fault := range faults {
					fmt.Fprintf(cmd.OutOrStdout(), "%s: %d: %q\n", fault.Check, fault.ID, fault.Detail)
				}
				if len(faults) > 0 {
					return fmt.Errorf("the stored world has faults (at most %d of each kind are listed)", verify.MaxFaults)
				}
				fmt.Fprintln(cmd.OutOrStdout(), "no faults")
				return nil
			})
		},
	}
}
