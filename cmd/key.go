package cmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/auth"
	"github.com/nexus/nexus/internal/output"
)

func (a *app) keyCommand() *cobra.Command {
	return group("key", "Make and revoke API keys", a.keyCreateCommand(), a.keyListCommand(), a.keyRevokeCommand())
}

func (a *app) keyCreateCommand() *cobra.Command {
	cmd := taking("create NAME", "Make an API key, and print it this once")
	scopes := cmd.Flags().StringSlice("scope", []string{string(auth.Game)}, fmt.Sprintf("what it may do: any of %v", auth.Scopes()))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("scope", oneOf(auth.Scopes())))
	// Nothing but the secret, so that a script can capture it.
	secret := func(key *adminapi.ApiKey) []output.Table { return []output.Table{{{key.Secret}}} }
	return operate(a, cmd, secret, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.ApiKey, error) {
		return c.CreateKey(ctx, &adminapi.CreateKeyRequest{Name: args[0], Scopes: *scopes})
	})
}

func (a *app) keyListCommand() *cobra.Command {
	tables := func(found *adminapi.KeyPage) []output.Table { return keyTables(found.Keys...) }
	return listCommand(a, "List API keys by name", tables, (*admin.Commands).ListKeys)
}

func (a *app) keyRevokeCommand() *cobra.Command {
	names := a.completing(func(ctx context.Context, c *admin.Commands, request *adminapi.PageRequest) []string {
		found, _ := c.ListKeys(ctx, request)
		return each(found.GetKeys(), (*adminapi.ApiKey).GetName)
	})
	cmd := taking("revoke NAME", "Revoke an API key, on every node within a second", names)
	tables := func(key *adminapi.ApiKey) []output.Table { return keyTables(key) }
	return operate(a, cmd, tables, func(ctx context.Context, c *admin.Commands, args []string) (*adminapi.ApiKey, error) {
		return c.RevokeKey(ctx, &adminapi.RevokeKeyRequest{Name: args[0]})
	})
}

func keyTables(keys ...*adminapi.ApiKey) []output.Table {
	return []output.Table{output.List(keys, func(key *adminapi.ApiKey) []string {
		return []string{key.Name, strings.Join(key.Scopes, ","), output.Time(key.CreatedAt), output.Time(key.RevokedAt)}
	}, "NAME", "SCOPES", "CREATED", "REVOKED")}
}
