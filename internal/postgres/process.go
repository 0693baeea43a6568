package postgres

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
)

// process is one of PostgreSQL's programs, running as our child.
type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	err    error // how it ended, once exited is closed
}

func startProcess(cmd *exec.Cmd) (*process, error) {
	// A locale that the system lacks stops PostgreSQL, as does none at all on macOS.
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	p := &process{cmd: cmd, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the thread that forked ends, so
		// that thread is kept for as long as the child lives.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.err = cmd.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// shutDown waits without limit: killing a slow checkpoint only moves the work to the
// next start.
func (p *process) shutDown(mode shutdownMode) error {
	select {
	case <-p.exited:
		return nil
	default:
	}
	if err := p.signal(mode); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	<-p.exited
	return nil
}
