package cmd

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/internal/server"
	"github.com/nexus/nexus/repo"
)

func (a *app) serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Serve the API until a signal, then drain the queue",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.config.Persistence.ConnectionString == "" {
				return errors.New(setConnectionString)
			}
			if err := a.config.CheckExposure(); err != nil {
				return err
			}
			db, err := repo.OpenRealm(cmd.Context(), a.config.Persistence, server.Workers(a.config))
			if err != nil {
				return err
			}
			defer db.Close()
			return a.withModules(cmd.Context(), func(ctx context.Context) error {
				node, listener, err := a.listen(ctx, db)
				if err != nil {
					return err
				}
				return node.Serve(ctx, listener)
			})
		},
	}
}

// listen readies a node, and only then opens its port.
func (a *app) listen(ctx context.Context, db *repo.DB) (*server.Server, net.Listener, error) {
	node, err := server.New(ctx, db, a.config, a.log)
	if err != nil {
		return nil, nil, err
	}
	node.Reports = reportFolder()
	listener, err := net.Listen("tcp", a.config.Listen)
	if err != nil {
		return nil, nil, fmt.Errorf("%w: choose another address, with listen in nexus.yaml or NEXUS_LISTEN", err)
	}
	return node, listener, nil
}
