// Package backup copies a database to a file and back, with pg_dump and pg_restore.
package backup

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write saves one moment of a live database to a new file, which only its owner can read.
// The file gets its name once it is whole and on the disk.
func (t Tools) Write(ctx context.Context, path string) error {
	if path == "-" { // or a pipe would get a line of text, and pass it for a backup
		return errors.New("a backup cannot go to standard output: name a file")
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already, and a backup replaces no file: choose another name", path)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.partial")
	if err != nil {
		return fmt.Errorf("create the backup: %w", err)
	}
	if err := errors.Join(t.dump(ctx, draft), draft.Close()); err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return os.Rename(draft.Name(), path)
}

func (t Tools) dump(ctx context.Context, file *os.File) error {
	pgDump, err := t.find(ctx, "pg_dump", t.Server.Version) // it refuses a server newer than itself
	if err != nil {
		return err
	}
	sum := sha256.New()
	if err := t.run(ctx, nil, io.MultiWriter(file, sum), pgDump, "--format=custom"); err != nil {
		return err
	}
	if _, err := file.Write(seal(sum, t.accounts)); err != nil {
		return err
	}
	return file.Sync()
}
