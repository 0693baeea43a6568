package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/nexus/nexus/internal/postgres"
)

// An Omission is an extra that could not be restored. It holds no rows.
type Omission struct {
	// What is its kind, schema, name and owner, as pg_restore lists them.
	What string
	Why  string
}

// Restore checks a backup, and then loads it in one transaction. All of it will belong to the connecting role.
// The extras follow one by one, and those that the server refuses are returned.
func (t Tools) Restore(ctx context.Context, path string) ([]Omission, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := checkTrailer(file, t.accounts)
	if err != nil {
		return nil, fmt.Errorf("nothing was restored from %s: %w", path, err)
	}
	a := archive{Tools: t, file: file, size: size}
	if a.pgRestore, err = t.find(ctx, "pg_restore", postgres.Version); err != nil {
		return nil, err
	}
	contents, err := a.contents(ctx)
	if err != nil {
		return nil, err
	}
	var denied []string
	for _, e := range contents {
		if name, ok := e.extension(); ok {
			if can, err := t.db.CanHaveExtension(ctx, name); err != nil {
				return nil, err
			} else if !can {
				denied = append(denied, name)
			}
		}
	}
	core, extras := splitExtras(contents, t.Server.Schemas, denied)
	if err := a.load(ctx, core...); err != nil {
		if len(denied) > 0 {
			err = fmt.Errorf("%w\nif that needs an extension which this role cannot create (%s), have an administrator create it first", err, strings.Join(denied, ", "))
		}
		return nil, err
	}
	return a.loadExtras(ctx, extras), ctx.Err()
}

// An archive is the part of a backup that pg_restore reads.
type archive struct {
	Tools
	pgRestore string
	file      *os.File
	size      int64
}

func (a archive) read(ctx context.Context, out io.Writer, args ...string) error {
	return a.run(ctx, io.NewSectionReader(a.file, 0, a.size), out, a.pgRestore, args...)
}

func (a archive) contents(ctx context.Context) ([]entry, error) {
	var list strings.Builder
	err := a.read(ctx, &list, "--list", "--verbose")
	return parseContents(list.String()), err
}

// load restores these entries, or none of them.
func (a archive) load(ctx context.Context, entries ...entry) error {
	list, err := os.CreateTemp("", "nexus-restore-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(list.Name()) }() // it holds only numbers
	var ids strings.Builder
	for _, e := range entries {
		ids.WriteString(e.id + "\n")
	}
	_, err = list.WriteString(ids.String())
	if err := errors.Join(err, list.Close()); err != nil {
		return err
	}
	return a.read(ctx, nil, "--use-list="+list.Name(), "--single-transaction", "--no-owner", "--no-privileges", "--no-tablespaces")
}

func (a archive) loadExtras(ctx context.Context, extras []entry) (omissions []Omission) {
	var omitted []entry
	for _, e := range extras {
		var err error
		if i := slices.IndexFunc(omitted, e.dependsOn); i >= 0 {
			err = fmt.Errorf("it needs %s", omitted[i].text)
		} else if err = a.load(ctx, e); err == nil {
			continue
		}
		if omitted = append(omitted, e); !e.is("COMMENT") {
			omissions = append(omissions, Omission{e.text, briefCause(err)})
		}
	}
	return omissions
}

// briefCause keeps the first line that pg_restore wrote. The statement follows, and a subscription's has a password.
func briefCause(err error) string {
	lines := strings.SplitN(err.Error(), "\n", 3) // ours comes before it
	return strings.TrimPrefix(lines[min(1, len(lines)-1)], "pg_restore: error: could not execute query: ERROR:  ")
}
