package pgtest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/gofrs/flock"

	"github.com/nexus/nexus/internal/postgres"
)

// startEmpty starts a server on a copy of an empty cluster, which costs a tenth of what initdb does.
// The copies share a system identifier, as standbys do. Without a cache folder, or on Windows, initdb runs.
func startEmpty(ctx context.Context, options postgres.Options) (*postgres.Server, error) {
	if empty, err := emptyCluster(); err == nil {
		if err := os.MkdirAll(options.Dir, 0o700); err != nil {
			return nil, err
		}
		// cp keeps the owner, who is another account when tests run as root.
		if output, err := exec.CommandContext(ctx, "cp", "-Rp", empty+"/.", options.Dir).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("copy %s, which is safe to delete: %w\n%s", empty, err, output)
		}
	}
	return postgres.Start(ctx, options)
}

// emptyCluster returns a data folder in the user's cache. It is made once for each build of PostgreSQL.
var emptyCluster = sync.OnceValues(func() (string, error) {
	if runtime.GOOS == "windows" {
		return "", errors.ErrUnsupported
	}
	ctx := context.Background()
	programs, programsErr := postgres.Programs(ctx, slog.New(slog.DiscardHandler))
	build, buildErr := os.Stat(filepath.Join(programs, "postgres"))
	cache, cacheErr := os.UserCacheDir()
	if err := errors.Join(programsErr, buildErr, cacheErr); err != nil {
		return "", err
	}
	id := sha256.Sum256(fmt.Append(nil, programs, build.ModTime().Unix(), os.Geteuid(), postgres.InitOptions))
	dir := filepath.Join(cache, "nexus", fmt.Sprintf("empty-cluster-%x", id[:8]))
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	server, err := postgres.Start(ctx, postgres.Options{Dir: dir + ".new"})
	if err == nil {
		err = server.Stop()
	}
	if err != nil {
		return "", err
	}
	return dir, os.Rename(dir+".new", dir)
})
