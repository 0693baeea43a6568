package postgres

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/ramdisk"
)

const ownerDirVariable = "TEST_OWNER_DIR"

// TestMain doubles as the program behind startOwner.
func TestMain(m *testing.M) {
	dir := os.Getenv(ownerDirVariable)
	if dir == "" {
		ramdisk.Use()
		m.Run()
		return
	}
	server, err := Start(context.Background(), Options{Dir: dir})
	if err != nil {
		log.Fatal(err)
	}
	if err := server.Advertise(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(server.ConnectionString("postgres"))
	_, _ = io.Copy(io.Discard, os.Stdin) // until the test is gone
}

// startOwner starts another process that runs and advertises a server in dir. kill
// gives it no chance to clean up.
func startOwner(t *testing.T, dir string) (connectionString string, kill func()) {
	t.Helper()
	owner := exec.Command(os.Args[0])
	owner.Env = append(os.Environ(), ownerDirVariable+"="+dir)
	owner.Stderr = t.Output()
	_, err := owner.StdinPipe()
	require.NoError(t, err)
	stdout, err := owner.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, owner.Start())
	kill = func() {
		_ = owner.Process.Kill()
		_ = owner.Wait()
	}
	t.Cleanup(kill)
	lines := bufio.NewScanner(stdout)
	require.True(t, lines.Scan(), "the owner did not start")
	config, err := pgx.ParseConfig(lines.Text())
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.Remove(config.Host) }) // the socket's folder, which a killed owner leaves empty
	return lines.Text(), kill
}

func start(t *testing.T, options Options) *Server {
	t.Helper()
	server, err := Start(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Stop()) })
	return server
}

func connect(t *testing.T, connectionString string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), connectionString)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func queryText(t *testing.T, connectionString, sql string) (text string) {
	t.Helper()
	require.NoError(t, connect(t, connectionString).QueryRow(t.Context(), sql).Scan(&text))
	return text
}

// onMessage returns a logger that calls react whenever a line contains message.
func onMessage(message string, react func()) *slog.Logger {
	return slog.New(slog.NewTextHandler(trigger{message, react}, nil))
}

type trigger struct {
	message string
	react   func()
}

func (t trigger) Write(line []byte) (int, error) {
	if strings.Contains(string(line), t.message) {
		t.react()
	}
	return len(line), nil
}
