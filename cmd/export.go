package cmd

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/output"
)

// export makes cmd print as JSON what its first argument names. A second argument
// names a file to write instead, which must be new, and which only its owner can read.
func export[T any](a *app, cmd *cobra.Command, read func(ctx context.Context, c *admin.Commands, name string) (T, error)) *cobra.Command {
	addJSONFlag(cmd) // as every operator's command takes it
	cmd.Flags().Lookup("json").Hidden = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.withCommands(cmd.Context(), func(ctx context.Context, c *admin.Commands) (err error) {
			out := cmd.OutOrStdout()
			if path := optional(args, 1); path != "" && path != "-" {
				var file *os.File
				if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
					return err
				}
				defer func() {
					if err = errors.Join(err, file.Close()); err != nil {
						err = errors.Join(err, os.Remove(path))
					}
				}()
				out = file
			}
			value, err := read(ctx, c, args[0])
			if err != nil {
				return err
			}
			return output.JSON(out, value)
		})
	}
	return cmd
}
