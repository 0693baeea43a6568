//go:build unix

package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"
)

type shutdownMode = syscall.Signal

const (
	fastShutdown      = syscall.SIGINT
	immediateShutdown = syscall.SIGQUIT
)

func (p *process) signal(mode shutdownMode) error { return p.cmd.Process.Signal(mode) }

// spawn starts a program on the cluster in dir.
//
// The program inherits dir, open and locked, as descriptor 3. The lock then lasts
// until PostgreSQL's last process is gone, which no pid file can tell. The descriptor
// also lets an unprivileged PostgreSQL into a folder that lies below root's private
// ones, with no change to their permissions.
func (s *Server) spawn(ctx context.Context, program, dir string, output io.Writer, args ...string) (*process, error) {
	cluster, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = cluster.Close() }()
	if err := s.takeOver(ctx, cluster); err != nil {
		return nil, err
	}
	if runtime.GOOS == "linux" && isRoot() {
		dir = "/proc/self/fd/3"
	}
	cmd := exec.Command(filepath.Join(s.binDir, program), append([]string{"-D", dir}, args...)...)
	if err := dropPrivileges(cmd); err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = output, output
	cmd.ExtraFiles = []*os.File{cluster}
	cmd.SysProcAttr.Setpgid = true // Ctrl-C must not reach PostgreSQL before the queue has drained.
	stopWithParent(cmd.SysProcAttr)
	return startProcess(cmd)
}

// takeOver locks the cluster, first ending whatever a killed nexus left running on it.
func (s *Server) takeOver(ctx context.Context, cluster *os.File) error {
	pidFile := filepath.Join(cluster.Name(), "postmaster.pid")
	for attempt := 0; ; attempt++ {
		err := syscall.Flock(int(cluster.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			break
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return fmt.Errorf("lock %s: %w", cluster.Name(), err)
		}
		if attempt == 0 {
			s.log.Info("waiting for the PostgreSQL of an earlier run to stop")
			interruptPostmaster(pidFile)
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	// PostgreSQL would honour a stale pid file if its number had been reused.
	if err := os.Remove(pidFile); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// interruptPostmaster ignores failures, which mean that the postmaster has gone and
// its children are following. It signals from PostgreSQL's account, which wrote the
// pid file and must not be able to direct root's signals.
func interruptPostmaster(pidFile string) {
	var pid int
	content, _ := os.ReadFile(pidFile)
	if _, err := fmt.Sscan(string(content), &pid); err != nil || pid <= 1 {
		return
	}
	kill := exec.Command("/bin/sh", "-c", fmt.Sprintf("kill -INT %d", pid))
	if dropPrivileges(kill) == nil {
		_ = kill.Run()
	}
}

// nobody is the account that PostgreSQL gets when we are root, as which it refuses to
// run. The system's postgres account would put real databases within its reach.
var nobody = sync.OnceValues(func() (*syscall.Credential, error) {
	account, err := user.Lookup("nobody")
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL cannot run as root, so run nexus as an ordinary user or add a user named nobody: %w", err)
	}
	uid, uidErr := strconv.ParseInt(account.Uid, 10, 64)
	gid, gidErr := strconv.ParseInt(account.Gid, 10, 64)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
})

// dropPrivileges makes cmd run under PostgreSQL's account.
func dropPrivileges(cmd *exec.Cmd) (err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	if isRoot() {
		cmd.Dir = "/" // Ours may be closed to that account.
		cmd.SysProcAttr.Credential, err = nobody()
	}
	return err
}

// makeServerDir creates a folder that is private to PostgreSQL's account.
func makeServerDir(dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil || !isRoot() {
		return err
	}
	account, err := nobody()
	if err != nil {
		return err
	}
	return os.Lchown(dir, int(account.Uid), int(account.Gid))
}
