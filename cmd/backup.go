package cmd

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/internal/backup"
	"github.com/nexus/nexus/internal/output"
	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/recovery"
)

func (a *app) backupCommand() *cobra.Command {
	command := taking("backup FILE", "Copy one moment of the live database to a new file", anyFile)
	accounts := addAccountsFlag(command)
	command.RunE = func(cmd *cobra.Command, args []string) error {
		connectionString, err := a.oneConnectionString(*accounts)
		if err != nil {
			return err
		}
		db, err := repo.OpenToRead(cmd.Context(), connectionString)
		if err != nil {
			return err
		}
		defer db.Close()
		tools, err := backup.NewTools(cmd.Context(), db, connectionString, *accounts, a.log)
		if err != nil {
			return err
		}
		if err := recovery.RequireRealm(cmd.Context(), db); err != nil {
			return err
		}
		if err := tools.Write(cmd.Context(), args[0]); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), "backed up to", output.Safe(args[0])+describeSource(tools.Server))
		return nil
	}
	return command
}

// describeSource points out a standby, which may be far behind.
func describeSource(server repo.Server) string {
	switch {
	case server.ReplayedAt != nil:
		return ", from a standby whose last commit was at " + server.ReplayedAt.UTC().Format(time.RFC3339)
	case server.ReadOnly:
		return ", from a standby or another server that takes no writes"
	}
	return ""
}

func (a *app) restoreCommand() *cobra.Command {
	command := taking("restore FILE", "Fill an empty database from a backup, and recover it", anyFile)
	accounts := addAccountsFlag(command)
	command.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withOneDatabase(cmd.Context(), *accounts, func(db *repo.DB, connectionString string) error {
			tools, err := backup.NewTools(cmd.Context(), db, connectionString, *accounts, a.log)
			if err != nil {
				return err
			}
			if err := recovery.RequireVacant(cmd.Context(), db); err != nil {
				return err
			}
			omissions, err := tools.Restore(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			for _, omission := range omissions {
				a.log.Warn("left out of the restore, for an administrator to create", "what", omission.What, "why", omission.Why)
			}
			fmt.Fprintln(cmd.OutOrStdout(), "restored from", output.Safe(args[0]))
			if err := migrations.RequireKnown(db.Gorm(cmd.Context()), a.schemas); err != nil { // the backup is a later release's
				return err
			}
			if err := recoverDatabase(cmd, db); err != nil {
				return fmt.Errorf("%w: run `nexus recover`", err)
			}
			return recovery.Analyze(cmd.Context(), db)
		})
	}
	return command
}

func (a *app) recoverCommand() *cobra.Command {
	command := taking("recover", "End every host and advance all ids, after a failover that lost commits")
	accounts := addAccountsFlag(command)
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.withOneDatabase(cmd.Context(), *accounts, func(db *repo.DB, _ string) error { return recoverDatabase(cmd, db) })
	}
	return command
}

func recoverDatabase(cmd *cobra.Command, db *repo.DB) error {
	report, err := recovery.Run(cmd.Context(), db)
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "hosts ended: %d, claims ended: %d, sequences advanced: %d\n", report.Hosts, report.Claims, report.Sequences)
	}
	return err
}

// oneConnectionString returns the realm's, or the accounts'.
func (a *app) oneConnectionString(accounts bool) (string, error) {
	switch shared := a.config.Persistence.AccountConnectionString; {
	case !accounts:
		return a.connectionString()
	case shared != "":
		return shared, nil
	}
	return "", errors.New("--accounts needs persistence.account_connection_string: without it, accounts are in the realm's database")
}

func addAccountsFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("accounts", false, "work on the shared accounts database, and not the realm's")
}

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
