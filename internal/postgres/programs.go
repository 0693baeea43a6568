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

// packagedBinDirs are where the usual packages put PostgreSQL 18, off the PATH.
var packagedBinDirs = []string{
	"/usr/lib/postgresql/18/bin",                          // Debian, Ubuntu
	"/usr/pgsql-18/bin",                                   // Red Hat, Fedora
	"/usr/libexec/postgresql18",                           // Alpine
	"/opt/homebrew/opt/postgresql@18/bin",                 // Homebrew
	"/usr/local/opt/postgresql@18/bin",                    // Homebrew on Intel
	"/Applications/Postgres.app/Contents/Versions/18/bin", // Postgres.app
	`C:\Program Files\PostgreSQL\18\bin`,                  // the Windows installer
}

// Programs returns the folder that holds PostgreSQL 18's programs: NEXUS_POSTGRES_BIN,
// or else an installed copy, or else one in the user's cache, which it installs on
// first use. Several processes may call it at once.
func Programs(ctx context.Context, log *slog.Logger) (binDir string, err error) {
	if binDir, err = locate(ctx, log); err != nil {
		return "", err
	}
	log.Info("using PostgreSQL 18", "programs", binDir)
	return binDir, nil
}

func locate(ctx context.Context, log *slog.Logger) (string, error) {
	if chosen := os.Getenv("NEXUS_POSTGRES_BIN"); chosen != "" {
		binDir, err := filepath.Abs(chosen)
		if err != nil {
			return "", err
		}
		if err := checkPrograms(ctx, binDir); err != nil {
			return "", fmt.Errorf("NEXUS_POSTGRES_BIN must name the bin folder of PostgreSQL 18: %w", err)
		}
		return binDir, nil
	}
	for _, binDir := range slices.Concat(filepath.SplitList(os.Getenv("PATH")), packagedBinDirs) {
		if filepath.IsAbs(binDir) && checkPrograms(ctx, binDir) == nil {
			return binDir, nil
		}
	}
	dir, err := cacheDir()
	if err != nil {
		return "", fmt.Errorf("find a cache folder for PostgreSQL: %w", err)
	}
	binDir, err := cache{dir: dir, log: log}.programs(ctx)
	if err != nil {
		return "", fmt.Errorf("install PostgreSQL 18 (or install it yourself and set NEXUS_POSTGRES_BIN to its bin folder): %w", err)
	}
	return binDir, nil
}

// checkPrograms proves that binDir holds a PostgreSQL 18 that its account can run.
func checkPrograms(ctx context.Context, binDir string) error {
	for _, program := range []string{"postgres", "initdb"} {
		path, err := exec.LookPath(filepath.Join(binDir, program))
		if err != nil {
			return fmt.Errorf("%s has no program named %s", binDir, program)
		}
		cmd := exec.CommandContext(ctx, path, "--version")
		if err := dropPrivileges(cmd); err != nil {
			return err
		}
		output, err := cmd.CombinedOutput()
		said := strings.TrimSpace(string(output))
		switch {
		case os.IsPermission(err) && isRoot():
			return fmt.Errorf("under root PostgreSQL runs as the user nobody, who cannot reach %s", path)
		case err != nil:
			return fmt.Errorf("%s does not run: %w %s", path, err, said)
		case versionIn(output) != Version:
			return fmt.Errorf("%s is %q", path, said)
		}
	}
	return nil
}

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
		output, _ := exec.CommandContext(ctx, path, "--version").Output() // none, if it is absent or does not run
		if version := versionIn(output); version >= oldest && paths[version] == "" {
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

// versionIn reads what a program prints for --version. It is 0 for any other text.
func versionIn(output []byte) (major int) {
	if match := majorVersion.FindSubmatch(output); match != nil {
		major, _ = strconv.Atoi(string(match[1])) // they are digits
	}
	return major
}
