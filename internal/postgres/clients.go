package postgres

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Version is the major version that nexus installs, and the oldest that it works with.
const Version = 18

// packagedClientDirs are where Homebrew puts the client programs by themselves.
var packagedClientDirs = []string{"/opt/homebrew/opt/libpq/bin", "/usr/local/opt/libpq/bin"}

var majorVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// Client returns the path of a program such as pg_dump, which needs no server beside it. Of those
// that are installed and no older than oldest, it takes the one that best suits the server's major
// version. If there is none, it installs PostgreSQL as Programs does.
func Client(ctx context.Context, log *slog.Logger, program string, oldest, server int) (string, error) {
	chosen := os.Getenv("NEXUS_POSTGRES_BIN")
	binDirs, err := clientDirs(chosen)
	if err != nil {
		return "", err
	}
	paths := map[int]string{}
	for _, binDir := range binDirs {
		path := filepath.Join(binDir, program)
		if version := versionOf(ctx, path); version >= oldest && paths[version] == "" {
			paths[version] = path
		}
	}
	switch versions := slices.Sorted(maps.Keys(paths)); {
	case len(versions) > 0:
		// The server's own, or else the next newer, or else the newest.
		i, _ := slices.BinarySearch(versions, server)
		return paths[versions[min(i, len(versions)-1)]], nil
	case chosen != "":
		return "", fmt.Errorf("NEXUS_POSTGRES_BIN must name a folder with %s of PostgreSQL %d or later, and %s has none", program, oldest, chosen)
	case oldest > Version:
		return "", fmt.Errorf("this server needs %s of PostgreSQL %d or later: install it, and put it on the PATH or set NEXUS_POSTGRES_BIN to its folder", program, oldest)
	}
	binDir, err := Programs(ctx, log)
	return filepath.Join(binDir, program), err
}

func clientDirs(chosen string) ([]string, error) {
	if chosen != "" {
		binDir, err := filepath.Abs(chosen)
		return []string{binDir}, err
	}
	binDirs := filepath.SplitList(os.Getenv("PATH"))
	for _, packaged := range slices.Concat(packagedBinDirs, packagedClientDirs) {
		anyVersion, err := filepath.Glob(strings.Replace(packaged, strconv.Itoa(Version), "*", 1))
		if err != nil {
			return nil, err
		}
		binDirs = append(binDirs, anyVersion...)
	}
	return slices.DeleteFunc(binDirs, func(dir string) bool { return !filepath.IsAbs(dir) }), nil
}

// versionOf is 0 for a program that is absent or does not run.
func versionOf(ctx context.Context, path string) (major int) {
	output, err := exec.CommandContext(ctx, path, "--version").Output()
	if match := majorVersion.FindSubmatch(output); err == nil && match != nil {
		major, _ = strconv.Atoi(string(match[1])) // they are digits
	}
	return major
}
