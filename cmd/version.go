package cmd

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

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
