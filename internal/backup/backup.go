// Package backup copies a database to a file and back, with pg_dump and pg_restore.
package backup

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write saves one moment of a live database to a new file, which only its owner can read.
// The file gets its name once it is whole and on the disk.
func (t Tools) Write(ctx context.Context, path string) error {
	if path == "-" { // otherwise a pipe would get a line of text that could be taken for a backup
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
	if _, err := file.Write(trailer(sum, t.accounts)); err != nil {
		return err
	}
	return file.Sync()
}

// A backup is an archive in pg_dump's custom format, and then a trailer: a mark and the archive's SHA-256.
// The format's own checks leave out its table of contents. pg_restore never reads as far as the trailer.
const (
	realmMark    = "\nnexus backup sha256\n"
	accountsMark = "\nnexus shared sha256\n" // of the same length
	trailerSize  = int64(len(realmMark) + sha256.Size)
)

func trailer(sum hash.Hash, accounts bool) []byte {
	if accounts {
		return sum.Sum([]byte(accountsMark))
	}
	return sum.Sum([]byte(realmMark))
}

// checkTrailer returns the size of the archive in a backup that is whole, and of the right database.
// A realm's may become an accounts database, but an accounts database would pass for an empty realm.
func checkTrailer(file *os.File, accounts bool) (int64, error) {
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	size, sum := max(0, info.Size()-trailerSize), sha256.New()
	if _, err := io.CopyN(sum, file, size); err != nil {
		return 0, err
	}
	found, err := io.ReadAll(io.LimitReader(file, trailerSize))
	if err != nil {
		return 0, err
	}
	switch string(found) {
	case string(trailer(sum, false)), string(trailer(sum, accounts)):
		return size, nil
	case string(trailer(sum, true)):
		return 0, errors.New("it is a backup of a shared accounts database: add --accounts, or name a realm's backup")
	}
	return 0, errors.New("the file is damaged or cut short, or `nexus backup` did not make it")
}
