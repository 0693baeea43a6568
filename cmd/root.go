// Package cmd is the nexus command line: wiring and printing only.
package cmd

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/internal/output"
	"github.com/nexus/nexus/internal/postgres"
	"github.com/nexus/nexus/migrations"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/recovery"
)

// Main runs the command line, and exits non-zero if the command fails.
// A game passes its modules, and gets the same command with them.
func Main(modules ...entity.Module) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// The first signal drains. A second one ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := newRoot(modules).ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "nexus:", strings.Join(each(strings.Split(err.Error(), "\n"), safeLine), "\n"))
		os.Exit(1)
	}
}

// safeLine is for an error's text, which may quote what is stored, and which cobra indents with tabs.
func safeLine(line string) string { return output.Safe(strings.ReplaceAll(line, "\t", "  ")) }

// app is what the commands share.
type app struct {
	configFile string
	config     config.Config
	log        *slog.Logger
	modules    []entity.Module
	schemas    []migrations.Schema
}

func newRoot(modules []entity.Module) *cobra.Command {
	a := &app{modules: modules, schemas: entity.Schemas(modules...)}
	root := &cobra.Command{
		Use:           "nexus",
		Short:         "The persistence service for online-game servers",
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			a.config, err = config.Load(a.configFile)
			a.log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: a.config.LogLevel}))
			if err == nil && cmd.Name() != "serve" { // which adds the faults that only the database shows
				err = entity.Validate(modules...)
			}
			return err
		},
	}
	root.PersistentFlags().StringVar(&a.configFile, "config", "", "configuration `file` (default ./nexus.yaml, if there is one)")
	root.AddCommand(
		a.accountCommand(),
		a.auditCommand(),
		a.backupCommand(),
		a.benchCommand(),
		a.characterCommand(),
		a.contentCommand(),
		a.devCommand(),
		a.guildCommand(),
		a.hostCommand(),
		a.keyCommand(),
		a.ledgerCommand(),
		a.migrateCommand(),
		a.parcelCommand(),
		a.recoverCommand(),
		a.restoreCommand(),
		a.sceneCommand(),
		a.serveCommand(),
		a.settingsCommand(),
		a.statusCommand(),
		a.verifyCommand(),
	)
	return root
}

const setConnectionString = "no database is configured: set persistence.connection_string in nexus.yaml, or NEXUS_PERSISTENCE_CONNECTION_STRING"

// connectionString returns the configured database, or else that of a running `nexus dev`.
func (a *app) connectionString() (string, error) {
	if configured := a.config.Persistence.ConnectionString; configured != "" {
		return configured, nil
	}
	if dev, running := postgres.Advertised(); running {
		return dev, nil
	}
	return "", errors.New(setConnectionString + ", or start `nexus dev`")
}

// withAnyDatabase runs an operator's command on a database that may not be migrated yet.
func (a *app) withAnyDatabase(ctx context.Context, run func(*repo.DB) error) error {
	connectionString, err := a.connectionString()
	if err != nil {
		return err
	}
	db, err := repo.Open(ctx, connectionString, 0)
	if err != nil {
		return err
	}
	defer db.Close()
	return run(db)
}

// withDatabase runs an operator's command.
func (a *app) withDatabase(ctx context.Context, run func(*repo.DB) error) error {
	return a.withAnyDatabase(ctx, func(db *repo.DB) error {
		if err := recovery.RequireFit(ctx, db, a.schemas); err != nil {
			return err
		}
		return run(db)
	})
}
