package postgres

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// An advertisement is a file that holds a connection string, beside a lock that its
// server's process holds. The system frees the lock however that process ends.
const (
	advertisementsDir = "running"
	advertisementExt  = ".url"
	lockExt           = ".lock"
)

// Advertise lets the user's other processes find this server through Advertised,
// until it stops.
func (s *Server) Advertise() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	dir, err := InHome(advertisementsDir)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// Names sort by age.
	path := filepath.Join(dir, fmt.Sprintf("%020d-%d%s", time.Now().UnixNano(), os.Getpid(), advertisementExt))
	lock := flock.New(path + lockExt)
	if err := lock.Lock(); err != nil {
		return err
	}
	s.releases = append(s.releases, func() error { return withdraw(path, lock) })
	return os.WriteFile(path, []byte(s.ConnectionString("postgres")), 0o600)
}

// Advertised returns the connection string of the server that the user advertised
// last, among those still running.
func Advertised() (connectionString string, ok bool) {
	dir, err := InHome(advertisementsDir)
	if err != nil {
		return "", false
	}
	entries, _ := os.ReadDir(dir) // There is no folder until the first advertisement.
	for _, entry := range slices.Backward(entries) {
		path := filepath.Join(dir, entry.Name())
		if !strings.HasSuffix(path, advertisementExt) {
			continue
		}
		lock := flock.New(path + lockExt)
		abandoned, err := lock.TryRLock()
		if err != nil {
			continue
		}
		if abandoned {
			_ = withdraw(path, lock)
		} else if content, _ := os.ReadFile(path); len(content) > 0 {
			return string(content), true
		}
	}
	return "", false
}

func withdraw(path string, lock *flock.Flock) error {
	return errors.Join(os.RemoveAll(path), lock.Unlock(), os.RemoveAll(lock.Path()))
}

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
