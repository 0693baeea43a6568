package cmd

import (
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/internal/bench"
	"github.com/nexus/nexus/internal/output"
)

func (a *app) benchCommand() *cobra.Command {
	var options bench.Options
	var asJSON bool
	command := &cobra.Command{
		Use:   "bench",
		Short: "Measure saves, loads and trades on a scratch database",
		Long: "Measure nexus through the Go client against a separate server process, and then check that\n" +
			"every confirmed write is stored. It works in a scratch database, which it drops afterwards,\n" +
			"on the configured PostgreSQL or else a private one.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if options.Executable, err = os.Executable(); err != nil {
				return err
			}
			options.Persistence, options.Log = a.config.Persistence, a.log
			report, err := bench.Run(cmd.Context(), options)
			if err != nil {
				return err
			}
			if asJSON {
				return output.JSON(cmd.OutOrStdout(), report)
			}
			return output.Tables(cmd.OutOrStdout(), report.Tables()...)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	flags.StringSliceVar(&options.Workloads, "workloads", []string{"save", "load", "trade"}, "any of "+strings.Join(bench.Workloads, ","))
	flags.DurationVar(&options.Phase, "phase", 3*time.Second, "how long each measurement of a rate runs")
	flags.IntVar(&options.Characters, "characters", 10_000, "how many characters are online")
	flags.IntVar(&options.Hosts, "hosts", 4, "how many game servers share them")
	flags.IntVar(&options.Items, "items", 60, "how many items each character has")
	flags.DurationVar(&options.Online, "online", 30*time.Second, "how long the online workload runs")
	flags.DurationVar(&options.SaveInterval, "save-interval", 10*time.Second, "how often the online workload changes and saves each character")
	return command
}
