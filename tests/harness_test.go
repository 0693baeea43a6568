// Package tests drives the built binary from outside, against real PostgreSQL.
package tests

import (
	"bufio"
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/auth"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/tests/game"
)

// patience bounds every wait, so that a hang fails with the process's output.
const patience = 90 * time.Second

// binary is the path of the built nexus.
var binary string

func TestMain(m *testing.M) {
	game.MainIfPlanned()
	// The go command removes the test binary's folder when the test ends. Linking is quicker without symbols.
	binary = filepath.Join(filepath.Dir(os.Args[0]), "nexus")
	if output, err := exec.Command("go", "build", "-ldflags=-s", "-o", binary, "..").CombinedOutput(); err != nil {
		log.Fatalf("build nexus: %v\n%s", err, output)
	}
	pgtest.Main(m)
}

// env is a list of NAME=value.
type env []string

func onDatabase(connectionString string, more ...string) env {
	return append(env{"NEXUS_PERSISTENCE_CONNECTION_STRING=" + connectionString, "NEXUS_LISTEN=127.0.0.1:0"}, more...)
}

// command runs nexus in an empty folder, apart from the user's own settings and `nexus dev`.
func (e env) command(t testing.TB, args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir = t.TempDir()
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "NEXUS_") && !strings.HasPrefix(variable, "NEXUS_POSTGRES_BIN=")
	})
	cmd.Env = slices.Concat(inherited, env{"NEXUS_HOME=" + cmd.Dir}, e)
	return cmd
}

// run runs nexus to its end, and returns all that it printed.
func (e env) run(t testing.TB, args ...string) (string, error) {
	output, err := e.command(t, args...).CombinedOutput()
	return string(output), err
}

// A process is a running program, which is killed when the test ends.
type process struct {
	*exec.Cmd
	t       testing.TB
	mu      sync.Mutex
	output  bytes.Buffer
	printed chan struct{} // closed and replaced for each line
	exited  chan struct{}
	err     error
}

func start(t testing.TB, cmd *exec.Cmd) *process {
	p := &process{Cmd: cmd, t: t, printed: make(chan struct{}), exited: make(chan struct{})}
	pipe, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr = cmd.Stdout
	require.NoError(t, cmd.Start())
	go func() {
		defer close(p.exited)
		lines := bufio.NewReader(pipe)
		for line, err := "", error(nil); err == nil; {
			line, err = lines.ReadString('\n')
			p.mu.Lock()
			fmt.Fprint(&p.output, line)
			close(p.printed)
			p.printed = make(chan struct{})
			p.mu.Unlock()
		}
		p.err = cmd.Wait()
	}()
	t.Cleanup(p.kill)
	return p
}

func (p *process) text() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// await waits until the output matches a pattern, and returns its last group.
func (p *process) await(pattern string) string {
	p.t.Helper()
	expression, timeout := regexp.MustCompile(pattern), time.After(patience)
	for ended := false; ; {
		p.mu.Lock()
		match, printed := expression.FindStringSubmatch(p.output.String()), p.printed
		p.mu.Unlock()
		if match != nil {
			return match[len(match)-1]
		}
		require.False(p.t, ended, "it never printed %s:\n%s", pattern, p.text())
		select {
		case <-printed:
		case <-p.exited:
			ended = true
		case <-timeout:
			ended = true
		}
	}
}

// stop sends a signal, and returns how the process ended.
func (p *process) stop(signal os.Signal) error {
	p.t.Helper()
	require.NoError(p.t, p.Process.Signal(signal))
	return p.wait()
}

func (p *process) wait() error {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		require.FailNow(p.t, "it did not exit", p.text())
	}
	return p.err
}

func (p *process) kill() {
	_ = p.Process.Kill() // it may have exited already
	<-p.exited
}

// A node is a running `nexus serve`.
type node struct {
	*process
	addr string
}

func (e env) serve(t testing.TB) *node {
	t.Helper()
	p := start(t, e.command(t, "serve"))
	return &node{p, p.await(`msg=serving address=(\S+)`)}
}

// masterKey makes an API key with every scope.
func masterKey(t testing.TB, connectionString string) string {
	key, err := auth.NewMasterKey(t.Context(), repotest.Open(t, connectionString), "test")
	require.NoError(t, err)
	return key
}
