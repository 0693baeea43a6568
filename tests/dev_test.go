package tests

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/postgres"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// devHome is a user with no configuration, whose commands all see the same `nexus dev`.
func devHome(t *testing.T) (env, string) {
	programs, err := postgres.Programs(t.Context(), slog.Default())
	require.NoError(t, err)
	home := t.TempDir()
	return env{"NEXUS_HOME=" + home, "NEXUS_POSTGRES_BIN=" + programs}, home
}

func (e env) dev(t *testing.T, args ...string) (dev *node, key string) {
	p := start(t, e.command(t, append([]string{"dev", "--listen", "127.0.0.1:0"}, args...)...))
	return &node{p, p.await(`Address: (\S+)`)}, p.await(`API key: (\S+)`)
}

// browse returns the page that a new browser would end at.
func browse(t *testing.T, url string) string {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Close = true
	response, err := (&http.Client{Jar: jar}).Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(page)
}

func TestDevKeepsItsDataAndKeyAndLeavesNoProcessBehind(t *testing.T) {
	t.Parallel()
	e, home := devHome(t)
	dev, key := e.dev(t)
	conn := servertest.Dial(t, dev.addr, key)
	account, err := api.NewAccountServiceClient(conn).CreateAccount(t.Context(), &api.CreateAccountRequest{Username: "alice"})
	require.NoError(t, err)
	created, err := api.NewStateServiceClient(conn).CreateCharacter(t.Context(), &api.CreateCharacterRequest{Account: account.Id, Name: "Alice"})
	require.NoError(t, err)

	link := dev.await(`Console: (\S+)`)
	assert.Contains(t, browse(t, link), "Sign out")
	assert.Contains(t, browse(t, link), "This link has been used")

	output, err := e.run(t, "verify")
	require.NoError(t, err, "an operator's command finds the database: %s", output)
	output, err = e.run(t, "serve")
	assert.Error(t, err, "serve does not: %s", output)
	output, err = e.run(t, "dev", "--listen", "127.0.0.1:0")
	assert.Error(t, err, "a second dev cannot share the data: %s", output)

	pidFile, err := os.ReadFile(filepath.Join(home, "dev", "pgdata", "postmaster.pid"))
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.Fields(string(pidFile))[0])
	require.NoError(t, err)
	postmaster, err := os.FindProcess(pid)
	require.NoError(t, err)
	require.NoError(t, dev.stop(os.Interrupt), dev.text())
	assert.Error(t, postmaster.Signal(syscall.Signal(0)), "PostgreSQL is gone")

	dev, _ = e.dev(t)
	loaded, err := api.NewStateServiceClient(servertest.Dial(t, dev.addr, key)).Load(t.Context(), &api.LoadRequest{Key: created.Key})
	require.NoError(t, err)
	assert.Equal(t, "Alice", loaded.Snapshot.GetCharacter().Name)
	require.NoError(t, dev.stop(syscall.SIGTERM))
}
