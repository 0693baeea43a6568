package bench

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A server is a `nexus serve` process.
type server struct {
	addr    string
	process *os.Process
	// alive ends, with the reason, once the process has.
	alive context.Context
	stop  context.CancelFunc
}

func startServer(ctx context.Context, options Options, database string) (*server, error) {
	addr, err := freeAddress()
	if err != nil {
		return nil, err
	}
	// An empty folder and a clean environment keep the operator's other settings out.
	dir, err := os.MkdirTemp("", "nexus-bench-")
	if err != nil {
		return nil, err
	}
	running, stop := context.WithCancel(ctx)
	command := exec.CommandContext(running, options.Executable, "serve")
	command.Env = append(
		slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "NEXUS_") }),
		"NEXUS_LISTEN="+addr,
		"NEXUS_LOG_LEVEL=warn",
		"NEXUS_PERSISTENCE_CONNECTION_STRING="+database,
		fmt.Sprint("NEXUS_PERSISTENCE_SAVE_WORKERS=", options.Persistence.SaveWorkers),
		fmt.Sprint("NEXUS_PERSISTENCE_LOAD_WORKERS=", options.Persistence.LoadWorkers),
	)
	command.Dir, command.Stderr = dir, os.Stderr
	if err := command.Start(); err != nil {
		stop()
		_ = os.Remove(dir)
		return nil, fmt.Errorf("start the server: %w", err)
	}
	alive, exited := context.WithCancelCause(context.WithoutCancel(ctx))
	go func() {
		_ = command.Wait() // ProcessState tells how it ended.
		_ = os.Remove(dir)
		exited(cmp.Or(context.Cause(ctx), fmt.Errorf("the server ended: %s", command.ProcessState)))
	}()
	s := &server{addr, command.Process, alive, stop}
	for !s.ready() {
		select {
		case <-alive.Done():
			return nil, context.Cause(alive)
		case <-time.After(10 * time.Millisecond):
		}
	}
	return s, nil
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func (s *server) ready() bool {
	response, err := (&http.Client{Timeout: time.Second}).Get("http://" + s.addr + "/readyz")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func (s *server) kill() {
	s.stop()
	<-s.alive.Done()
}

// peakMB is the most memory that the process has had resident, or 0 where there is no /proc.
func (s *server) peakMB() (megabytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Pid))
	_, line, _ := bytes.Cut(status, []byte("VmHWM:"))
	var kilobytes int
	_, _ = fmt.Sscan(string(line), &kilobytes)
	return float64(kilobytes / 1024)
}
