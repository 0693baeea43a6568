package postgres

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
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

var version18 = regexp.MustCompile(`\(PostgreSQL\) 18\b`)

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
		case !version18.MatchString(said):
			return fmt.Errorf("%s is %q", path, said)
		}
	}
	return nil
}
