//go:build unix

package postgres

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"sync"
	"syscall"
)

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
