package cmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/internal/backup"
	"github.com/nexus/nexus/internal/output"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/recovery"
)

func (a *app) backupCommand() *cobra.Command {
	command := taking("backup FILE", "Copy one moment of the live database to a new file", anyFile)
	accounts := addAccountsFlag(command)
	command.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withTools(cmd.Context(), *accounts, func(db *repo.DB, tools backup.Tools) error {
			if err := recovery.RequireRealm(db.Gorm(cmd.Context())); err != nil {
				return err
			}
			if err := tools.Write(cmd.Context(), args[0]); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "backed up to", output.Safe(args[0]))
			return nil
		})
	}
	return command
}

func (a *app) restoreCommand() *cobra.Command {
	command := taking("restore FILE", "Fill an empty database from a backup, and recover it", anyFile)
	accounts := addAccountsFlag(command)
	command.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withTools(cmd.Context(), *accounts, func(db *repo.DB, tools backup.Tools) error {
			if err := recovery.RequireVacant(db.Gorm(cmd.Context())); err != nil {
				return err
			}
			if err := tools.Restore(cmd.Context(), args[0]); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "restored from", output.Safe(args[0]))
			if err := recoverDatabase(cmd, db); err != nil {
				return fmt.Errorf("%w: run `nexus recover`", err)
			}
			return recovery.Analyze(db.Gorm(cmd.Context()))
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

func (a *app) withTools(ctx context.Context, accounts bool, run func(*repo.DB, backup.Tools) error) error {
	return a.withOneDatabase(ctx, accounts, func(db *repo.DB, connectionString string) error {
		if db.Pooled() {
			return errors.New("PostgreSQL's tools would leave their settings on the pooler's sessions: give this command a direct connection string")
		}
		tools, err := backup.Find(ctx, connectionString, accounts, a.log)
		if err != nil {
			return err
		}
		return run(db, tools)
	})
}

func addAccountsFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("accounts", false, "work on the shared accounts database, and not the realm's")
}
