package tests

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// behindPgBouncer pools a database as the docs say, but for these settings, and returns the pooler's connection string.
func behindPgBouncer(t *testing.T, program, database string, settings ...string) string {
	server, err := pgconn.ParseConfig(database)
	require.NoError(t, err)
	folder, err := os.MkdirTemp("/tmp", "nexus-pgbouncer-") //nolint:usetesting // A socket's path must be short.
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(folder)) })
	users, ini := filepath.Join(folder, "users"), filepath.Join(folder, "pgbouncer.ini")
	require.NoError(t, os.WriteFile(users, []byte(`"postgres" ""`+"\n"), 0o600))
	require.NoError(t, os.WriteFile(ini, fmt.Appendf(nil, "[databases]\nrealm = host=%s port=%d dbname=%s\n%s\nunix_socket_dir = %s\nauth_type = trust\nauth_file = %s\n%s\n",
		server.Host, server.Port, server.Database, documented(t, "several-machines.md", "ini"), folder, users, strings.Join(settings, "\n")), 0o600))
	args := []string{ini}
	if os.Geteuid() == 0 { // as which it will not run
		require.NoError(t, exec.Command("chown", "-R", "nobody", folder).Run())
		args = append(args, "--user=nobody")
	}
	start(t, exec.Command(program, args...)).await("process up")
	return "postgres://postgres@/realm?port=6432&host=" + folder
}

// passMessages sends to a character and to a topic, from a host on one node to a host on another.
func passMessages(t *testing.T, key, from, to string) {
	sender, receiver := clienttest.Connect(t, &servertest.Node{Addr: from, Key: key}), clienttest.Connect(t, &servertest.Node{Addr: to, Key: key})
	clienttest.Await[client.Done](receiver, receiver.Subscribe("trade"))
	for _, message := range []client.Message{{To: receiver.NewPlayer(0).Key(), Data: []byte("hello")}, {Topic: "trade", Data: []byte("selling")}} {
		clienttest.Await[client.Done](sender, sender.SendMessage(message))
		require.Equal(t, message, clienttest.Next[client.Received](receiver).Message)
	}
	require.NoError(t, errors.Join(sender.Close(t.Context()), receiver.Close(t.Context())))
}

func TestNexusWorksBehindPgBouncerOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("PgBouncer is not installed")
	}
	require.NoError(t, err)

	t.Run("two nodes share its sessions", func(t *testing.T) {
		t.Parallel()
		// Each transaction gets another session than the last, wiped clean, so nothing can rest on one.
		pooled := behindPgBouncer(t, program, pgtest.Empty(t), "server_round_robin = 1", "server_reset_query_always = 1")
		e := onDatabase(pooled, "NEXUS_PERSISTENCE_ID_BLOCK_SIZE=1")
		e.succeed(t, "migrate")
		key, nodes := masterKey(t, pooled), []*node{e.serve(t), e.serve(t)}
		for _, players := range []*crowd{joinZone(t, nodes[0].addr, key).gather(8), joinZone(t, nodes[1].addr, key).gather(8)} {
			players.advance(20)
			players.disperse()
		}
		passMessages(t, key, nodes[0].addr, nodes[1].addr)
		e.succeed(t, "verify")
		e.succeed(t, "character", "list")
		e.fail(t, "direct connection string", "backup", "realm.backup")
		for _, node := range nodes {
			_, metrics := get(t, "http://"+node.addr+"/metrics")
			assert.Equal(t, []string{"0", "0"}, groups(`(?m)^nexus_batch_failures_total\S* (.*)`, metrics))
			require.NoError(t, node.stop(syscall.SIGTERM))
			assert.NotRegexp(t, "WARN|ERROR", node.text())
		}
	})
	t.Run("a backup needs a session of its own", func(t *testing.T) {
		t.Parallel()
		database := repotest.Migrated(t)
		onDatabase(behindPgBouncer(t, program, database)).fail(t, "session mode", "backup", "realm.backup")
		file := backUp(t, onDatabase(behindPgBouncer(t, program, database, "pool_mode = session", "default_pool_size = 2")))
		onDatabase(behindPgBouncer(t, program, pgtest.Empty(t), "pool_mode = session", "default_pool_size = 2")).succeed(t, "restore", file)
	})
	for _, setting := range []string{"pool_mode = statement", "default_pool_size = 2", "max_client_conn = 4"} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			onDatabase(behindPgBouncer(t, program, pgtest.Empty(t), setting)).fail(t, "set its pool_mode to transaction, and let its pool size", "serve")
		})
	}
}
