package cmd

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/nexus/nexus/internal/auth"
	"github.com/nexus/nexus/internal/console"
	"github.com/nexus/nexus/internal/demo"
	"github.com/nexus/nexus/internal/postgres"
	"github.com/nexus/nexus/internal/server"
	"github.com/nexus/nexus/repo"
)

type devOptions struct {
	dataDir, listen string
	demo            bool
}

func (a *app) devCommand() *cobra.Command {
	var options devOptions
	dev := &cobra.Command{
		Use:   "dev",
		Short: "Serve from a private PostgreSQL, with no configuration",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.dev(cmd, options) },
	}
	dev.Flags().StringVar(&options.dataDir, "data-dir", "", "`folder` that keeps the data (default ~/.nexus/dev)")
	dev.Flags().StringVar(&options.listen, "listen", "", "`address` to listen on (default 127.0.0.1:7450)")
	dev.Flags().BoolVar(&options.demo, "demo", false, "add simulated players")
	return dev
}

func (a *app) dev(cmd *cobra.Command, options devOptions) (err error) {
	ctx := cmd.Context()
	a.config.Listen = cmp.Or(options.listen, a.config.Listen)
	if err := a.config.CheckExposure(); err != nil {
		return err
	}
	if options.demo && a.config.TLS.CertFile != "" {
		return errors.New("--demo connects without TLS: unset tls.cert_file and tls.key_file")
	}
	if a.config.Persistence.ConnectionString != "" {
		a.log.Warn("dev uses its own database, not the configured one, which other commands still use")
	}
	if options.dataDir == "" {
		if options.dataDir, err = postgres.DefaultDir(); err != nil {
			return err
		}
	}
	private, err := postgres.Start(ctx, postgres.Options{Dir: options.dataDir, Log: a.log})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, private.Stop()) }()
	a.config.Persistence.ConnectionString, a.config.Persistence.AccountConnectionString = private.ConnectionString("postgres"), ""
	db, err := repo.Open(ctx, a.config.Persistence.ConnectionString, server.Workers(a.config))
	if err != nil {
		return err
	}
	defer db.Close()
	if err := applyMigrations(ctx, cmd.ErrOrStderr(), db, a.schemas); err != nil {
		return err
	}
	key, err := auth.DevKey(ctx, db, options.dataDir)
	if err != nil {
		return err
	}
	return a.withModules(ctx, func(ctx context.Context) error {
		node, listener, err := a.listen(ctx, db)
		if err != nil {
			return err
		}
		if err := private.Advertise(); err != nil {
			return errors.Join(err, listener.Close())
		}
		node.ConsoleToken = rand.Text()
		link := url.URL{Scheme: "http", Host: listener.Addr().String(), Path: console.LinkPath(node.ConsoleToken)}
		if a.config.TLS.CertFile != "" {
			link.Scheme = "https"
		}
		fmt.Fprintf(cmd.OutOrStdout(), "\nnexus is ready. Ctrl-C stops it.\n  Address: %s\n  API key: %s\n  Console: %s (signs in once)\n  Data:    %s\n\n",
			listener.Addr(), key, &link, options.dataDir)
		if options.demo {
			return a.serveWithDemo(ctx, node, listener, key)
		}
		return node.Serve(ctx, listener)
	})
}

// serveWithDemo stops the node only after the players, so that they can log out.
func (a *app) serveWithDemo(ctx context.Context, node *server.Server, listener net.Listener, key string) error {
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	group, playing := errgroup.WithContext(ctx)
	group.Go(func() error { return node.Serve(serving, listener) })
	group.Go(func() error {
		defer stop()
		return demo.Run(playing, listener.Addr().String(), key, a.log)
	})
	return group.Wait()
}
