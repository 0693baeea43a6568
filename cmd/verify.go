package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/internal/output"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/recovery"
)

func (a *app) verifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "verify",
		Short: "Check the stored world while it is live",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withDatabase(cmd.Context(), func(db *repo.DB) error {
				var faults []recovery.Fault
				for _, database := range a.databases(db) {
					found, err := recovery.Verify(cmd.Context(), database.db)
					if err != nil {
						return err
					}
					faults = append(faults, found...)
				}
				if len(faults) == 0 {
					return show(cmd, verdict{[]recovery.Fault{}}, output.Line("no faults"))
				}
				table := output.List(faults, func(f recovery.Fault) []string { return []string{f.Check, number(f.ID), f.Detail} }, "FAULT", "ID", "DETAIL")
				if err := show(cmd, verdict{faults}, table); err != nil {
					return err
				}
				return fmt.Errorf("the stored world has faults (at most %d of each kind are listed)", recovery.MaxFaults)
			})
		},
	}
	addJSONFlag(command)
	return command
}

type verdict struct {
	Faults []recovery.Fault `json:"faults"`
}
