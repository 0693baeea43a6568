package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// clusterDir is PostgreSQL's own data directory. It lies one level down so that it
// can belong to another account while the folder that the user named stays as it is.
func (s *Server) clusterDir() string { return filepath.Join(s.dir, "pgdata") }

// ensureCluster creates the cluster on first use. It is built under another name, so
// an interrupted initdb never passes for a database.
func (s *Server) ensureCluster(ctx context.Context) error {
	if _, err := os.Stat(s.clusterDir()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.log.Info("creating a new database", "data", s.dir)
	draft := s.clusterDir() + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := makeServerDir(draft); err != nil {
		return err
	}
	program, args := "initdb", append(s.address.authentication(), InitOptions...)
	if s.primary != nil {
		program, args = "pg_basebackup", []string{"--write-recovery-conf", "--checkpoint=fast", "--no-manifest", "--dbname=" + s.primary.ConnectionString("postgres")}
	}
	if err := s.runTool(ctx, program, draft, args...); err != nil {
		return errors.Join(fmt.Errorf("create a database in %s: %w", s.dir, err), os.RemoveAll(draft))
	}
	return os.Rename(draft, s.clusterDir())
}

// InitOptions are given to initdb. The built-in locale knows Unicode, and is the same on every system.
var InitOptions = []string{"--username=postgres", "--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"}

func (s *Server) runTool(ctx context.Context, program, dir string, args ...string) error {
	var output bytes.Buffer
	tool, err := s.spawn(ctx, program, dir, &output, args...)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return errors.Join(context.Cause(ctx), tool.shutDown(fastShutdown))
	case <-tool.exited:
	}
	if tool.err != nil {
		return fmt.Errorf("%s: %w\n%s", program, tool.err, bytes.TrimSpace(output.Bytes()))
	}
	return nil
}

// Promote makes a standby a primary, and returns once it takes writes.
func (s *Server) Promote(ctx context.Context) error {
	return s.Exec(ctx, `DO $$ BEGIN ASSERT pg_promote(), 'the promotion timed out'; END $$`)
}
