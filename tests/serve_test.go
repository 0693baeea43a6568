package tests

import (
	"io"
	"net/http"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

func get(t *testing.T, url string) (status int, body string) {
	t.Helper()
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

func TestServeRefusesToStartAndSaysWhatToDo(t *testing.T) {
	t.Parallel()
	migrated := repotest.Migrated(t)
	for advice, e := range map[string]env{
		"set persistence.connection_string": nil,
		"run `nexus migrate`":               onDatabase(pgtest.Empty(t)),
		"set trusted_network":               onDatabase(migrated, "NEXUS_LISTEN=0.0.0.0:0"),
		"persistence.save_workers":          onDatabase(migrated, "NEXUS_PERSISTENCE_SAVE_WORKERS=0"),
		"connection string is malformed":    onDatabase("postgres://me:hunter2@[oops"),
		"tls.cert_file":                     onDatabase(migrated, "NEXUS_TLS_CERT_FILE=none.pem", "NEXUS_TLS_KEY_FILE=none.pem"),
	} {
		output, err := e.run(t, "serve")
		assert.Error(t, err, advice)
		assert.Contains(t, output, advice)
		assert.NotContains(t, output, "hunter2")
	}
}

func TestMigrateAppliesOneSchemaOrAllInOrder(t *testing.T) {
	t.Parallel()
	e := onDatabase(pgtest.Empty(t))
	expect := func(pattern string, args ...string) {
		output, err := e.run(t, args...)
		require.NoError(t, err, output)
		assert.Regexp(t, pattern, output)
	}
	expect(`^realm: applied 0001_keys.*\n$`, "migrate", "--target", "realm")
	expect(`(?s)account +0001_accounts +pending.*realm +0001_keys +applied`, "migrate", "status")
	expect(`^account: applied .*\nrealm: up to date\nops: applied `, "migrate")

	output, err := e.run(t, "migrate", "--target", "nowhere")
	assert.Error(t, err)
	assert.Contains(t, output, "choose from account, realm, ops")
}

func TestServeReportsItsHealthAndExitsCleanlyOnSIGTERM(t *testing.T) {
	t.Parallel()
	node := onDatabase(repotest.Migrated(t)).serve(t)
	for path, text := range map[string]string{"/healthz": "ok", "/readyz": "ready", "/metrics": "nexus_database_up 1"} {
		status, body := get(t, "http://"+node.addr+path)
		assert.Equal(t, http.StatusOK, status)
		assert.Contains(t, body, text)
	}
	require.NoError(t, node.stop(syscall.SIGTERM), node.text())
}

func TestServeDrainsOnAHangupUnlessItRunsUnderNohup(t *testing.T) {
	t.Parallel()
	e := onDatabase(repotest.Migrated(t))
	if !signal.Ignored(syscall.SIGHUP) { // or the node would inherit that
		require.NoError(t, e.serve(t).stop(syscall.SIGHUP))
	}

	nohup, err := exec.LookPath("nohup")
	require.NoError(t, err)
	cmd := e.command(t, "serve")
	cmd.Path, cmd.Args = nohup, append([]string{nohup}, cmd.Args...)
	node := start(t, cmd)
	addr := node.await(`msg=serving address=(\S+)`)
	require.NoError(t, node.Process.Signal(syscall.SIGHUP))
	e.succeed(t, "status") // by when a drain would have begun
	_, body := get(t, "http://"+addr+"/readyz")
	assert.Equal(t, "ready\n", body)
	require.NoError(t, node.stop(syscall.SIGTERM), node.text())
}
