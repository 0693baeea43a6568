package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/internal/output"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/verify"
)

func (a *app) verifyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "verify",
		Short: "Check the stored world while it is live",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withDatabase(cmd.Context(), func(db *repo.DB) error {
				var faults []verify.Fault
				for _, database := range a.databases(db) {
					found, err := verify.Run(cmd.Context(), database.db)
					if err != nil {
						return err
					}
					faults = append(faults, found...)
				}
				if len(faults) == 0 {
					return show(cmd, verdict{[]verify.Fault{}}, output.Line("no faults"))
				}
				table := output.List(faults, func(f verify.Fault) []string { return []string{f.Check, number(f.ID), f.Detail} }, "FAULT", "ID", "DETAIL")
				if err := show(cmd, verdict{faults}, table); err != nil {
					return err
				}
				return fmt.Errorf("the stored world has faults (at most %d of each kind are listed)", verify.MaxFaults)
			})
		},
	}
	addJSONFlag(command)
	return command
}

type verdict struct {
	Faults []verify.Fault `json:"faults"`
}
