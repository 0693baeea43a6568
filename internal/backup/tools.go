package backup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/nexus/nexus/internal/postgres"
	"github.com/nexus/nexus/repo"
)

// Tools are PostgreSQL's programs, set up for one database.
type Tools struct {
	// Server is the one that they reach.
	Server repo.Server

	db          *repo.DB
	log         *slog.Logger
	environment []string
	options     string
	accounts    bool
}

// NewTools sets up the programs for a realm's database or a shared accounts database, which db is open on.
func NewTools(ctx context.Context, db *repo.DB, connectionString string, accounts bool, log *slog.Logger) (t Tools, err error) {
	if shared, err := db.SharesSessions(ctx); err != nil {
		return t, err
	} else if shared {
		return t, errors.New("this pooler passes a session from client to client, and PostgreSQL's tools would leave their settings on it: " +
			"give this command a direct connection string, or a pool in session mode")
	}
	t = Tools{db: db, log: log, accounts: accounts}
	if t.Server, err = db.Server(ctx); err != nil {
		return t, err
	}
	t.options = options(connectionString, t.Server.ReadOnly)
	t.environment, err = environment(connectionString)
	return t, err
}

// find returns the path of a program that is of this major version or later.
func (t Tools) find(ctx context.Context, program string, oldest int) (string, error) {
	return postgres.Client(ctx, t.log, program, oldest, t.Server.Version)
}

func (t Tools) run(ctx context.Context, in io.Reader, out io.Writer, program string, args ...string) error {
	// Any user can read a command line, so the rest of the connection string travels in the environment.
	cmd := exec.CommandContext(ctx, program, append(args, "--no-password", "--dbname="+t.options)...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = in, out, &stderr, append(os.Environ(), t.environment...)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return nil
}
