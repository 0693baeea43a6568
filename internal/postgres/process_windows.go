package postgres

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

type shutdownMode string

const (
	fastShutdown      shutdownMode = "INT"
	immediateShutdown shutdownMode = "QUIT"
)

// signal goes through pg_ctl, which speaks PostgreSQL's stand-in for signals.
func (p *process) signal(mode shutdownMode) error {
	binDir, program := filepath.Split(p.cmd.Path)
	if program == "initdb.exe" {
		return p.cmd.Process.Kill() // It does not listen for them.
	}
	return exec.Command(filepath.Join(binDir, "pg_ctl.exe"), "kill", string(mode), strconv.Itoa(p.cmd.Process.Pid)).Run()
}

// spawn starts a program on the cluster in dir.
func (s *Server) spawn(ctx context.Context, program, dir string, output io.Writer, args ...string) (*process, error) {
	// This ends what a killed nexus left running, and fails when there is nothing.
	_ = exec.CommandContext(ctx, filepath.Join(s.binDir, "pg_ctl.exe"), "stop", "-D", dir).Run()

	cmd := exec.Command(filepath.Join(s.binDir, program+".exe"), append([]string{"-D", dir}, args...)...)
	cmd.Stdout, cmd.Stderr = output, output
	// Ctrl-C must not reach PostgreSQL before the queue has drained.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	return startProcess(cmd)
}

// On Windows PostgreSQL always runs under the user's own account.

func dropPrivileges(*exec.Cmd) error { return nil }

func makeServerDir(dir string) error { return os.Mkdir(dir, 0o700) }
