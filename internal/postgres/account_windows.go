package postgres

import (
	"os"
	"os/exec"
)

// On Windows PostgreSQL always runs under the user's own account.

func dropPrivileges(*exec.Cmd) error { return nil }

func makeServerDir(dir string) error { return os.Mkdir(dir, 0o700) }
