package backup

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/nexus/nexus/internal/postgres"
)

// Tools are PostgreSQL's programs, aimed at one database.
type Tools struct {
	binDir      string
	environment []string
	accounts    bool
}

// Find finds the programs, for a realm's database or for a shared accounts database.
func Find(ctx context.Context, connectionString string, accounts bool, log *slog.Logger) (t Tools, err error) {
	t.accounts = accounts
	if t.environment, err = environment(connectionString); err == nil {
		t.binDir, err = postgres.Programs(ctx, log)
	}
	return t, err
}

func (t Tools) run(ctx context.Context, in io.Reader, out io.Writer, program string, args ...string) error {
	// Any user can read a command line, so the rest of the connection string travels in the environment.
	args = append(args, "--no-password", "--dbname=target_session_attrs=read-write")
	cmd := exec.CommandContext(ctx, filepath.Join(t.binDir, program), args...)
	var complaints bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = in, out, &complaints, append(os.Environ(), t.environment...)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, bytes.TrimSpace(complaints.Bytes()))
	}
	return nil
}
