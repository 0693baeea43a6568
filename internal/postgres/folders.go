package postgres

import (
	"fmt"
	"os"
	"path/filepath"
)

// DefaultDir is where a development server keeps its data unless told otherwise.
func DefaultDir() (string, error) { return InHome("dev") }

// InHome names an entry of the user's nexus folder: NEXUS_HOME, or else ~/.nexus.
func InHome(name string) (string, error) {
	if home := os.Getenv("NEXUS_HOME"); home != "" {
		return filepath.Join(home, name), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w: set NEXUS_HOME to a folder for nexus's files", err)
	}
	return filepath.Join(home, ".nexus", name), nil
}

// cacheDir is where PostgreSQL's programs are installed. Root uses the system's cache,
// because its home is closed to the account that runs them.
func cacheDir() (string, error) {
	if isRoot() {
		return "/var/cache/nexus", nil
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "nexus"), err
}

func isRoot() bool { return os.Geteuid() == 0 }
