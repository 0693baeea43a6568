// Package cmd is the nexus command line: wiring and printing only.
package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/internal/output"
	"github.com/nexus/nexus/migrations"
)

// Main runs the command line, and exits non-zero if the command fails.
// A game passes its modules, and gets the same command with them.
func Main(modules ...entity.Module) {
	stopping := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup, which asking for the signal would undo
		stopping = append(stopping, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stopping...)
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
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) (err error) {
			a.config, err = config.Load(a.configFile)
			a.log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: a.config.LogLevel}))
			switch {
			case err != nil || cmd.Name() == "serve": // serve reports these later, with those that only the database shows
			case cmd.Name() == "draft":
				err = entity.ValidateModels(modules...)
			default:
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
		a.takeOverCommand(),
		a.restoreCommand(),
		a.sceneCommand(),
		a.serveCommand(),
		a.settingsCommand(),
		a.statusCommand(),
		a.verifyCommand(),
		versionCommand(),
	)
	return root
}

// withModules readies the game's modules, and runs their loops beside serve. The node outlives the
// loops, whose clients need it for their last saves, and the modules are told last that it has stopped.
func (a *app) withModules(ctx context.Context, serve func(context.Context) error) error {
	if len(a.modules) == 0 {
		return serve(ctx)
	}
	store, err := entity.Open(ctx, a.config, a.log, a.modules...)
	if err != nil {
		return err
	}
	playing, stopPlaying := context.WithCancel(ctx)
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	played := make(chan error, 1)
	go func() {
		defer stopServing()
		played <- store.Run(playing)
	}()
	err = serve(serving)
	stopPlaying()
	return errors.Join(err, <-played, store.Close(ctx))
}

// release is set by the linker in a release's archives and image.
var release string

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version of nexus",
		Args:  cobra.NoArgs,
		// A bug report needs it most when the configuration does not load.
		PersistentPreRun: func(*cobra.Command, []string) {},
		Run:              func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "nexus version", version()) },
	}
}

func version() string {
	build, _ := debug.ReadBuildInfo()
	return fmt.Sprintf("%s (%s, %s/%s)", cmp.Or(release, moduleVersion(build), "unknown"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// moduleVersion finds nexus in a build, whose main module may be a game's.
func moduleVersion(build *debug.BuildInfo) string {
	if build == nil {
		return ""
	}
	for _, module := range build.Deps {
		if module.Path == "github.com/nexus/nexus" {
			return cmp.Or(module.Replace, module).Version
		}
	}
	return build.Main.Version
}
