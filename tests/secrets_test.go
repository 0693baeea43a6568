package tests

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/repotest"
)

func TestNoSecretReachesALogAnErrorOrTheAudit(t *testing.T) {
	t.Parallel()
	const password = "swordfish-4711"
	database := repotest.Migrated(t)
	key := masterKey(t, database)
	e := onDatabase(database, "NEXUS_LOG_LEVEL=debug")
	node := e.serve(t)

	var seen strings.Builder
	call := func(procedure, body string) {
		_, answer, err := postJSON("http://"+node.addr, key, procedure, strings.ReplaceAll(body, "SECRET", password))
		require.NoError(t, err)
		seen.WriteString(answer)
	}
	run := func(args ...string) {
		cmd := e.command(t, args...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(password), &seen, &seen
		fmt.Fprintln(&seen, cmd.Run())
	}
	handlePasswords := func(login string) {
		run("account", "create", login, "--password-stdin")
		run("account", "passwd", "alice", "--password-stdin")
		call("AccountService/CreateAccount", `{"username": "`+login+`2", "password": "SECRET"}`)
		call("AccountService/SignOn", `{"login": "alice", "password": "SECRET"}`)
		call("AccountService/SignOn", `{"login": "alice", "password": "not SECRET"}`)
		call("AccountService/ChangePassword", `{"login": "alice", "password": "SECRET", "newPassword": "SECRET\u0000"}`)
		call("AdminService/SetPassword", `{"account": "alice", "password": "SECRET"}`)
	}

	handlePasswords("alice")
	// Secrets in the wrong place.
	run("account", "create", "bob", password, "--password-stdin")
	run("account", "passwd", "alice", password)
	run("key", "revoke", key)
	run("key", "create", key)
	call("AccountService/SignOn", `{"login": "alice", "password": SECRET}`)
	call("AccountService/SignOn", `{"login": "alice", "password": "SECRET\q"}`)
	call("AccountService/SignOn", `{"login": "alice", "password" "SECRET"}`)
	// PostgreSQL quotes the failing row in an error's detail.
	require.NoError(t, repotest.Open(t, database).Gorm(t.Context()).
		Exec(`ALTER TABLE account.accounts ADD CONSTRAINT jammed CHECK (false) NOT VALID`).Error)
	handlePasswords("carol")

	run("audit", "list", "--json")
	require.NoError(t, node.stop(syscall.SIGTERM))
	require.Contains(t, node.text(), "jammed")
	require.Contains(t, seen.String(), `"action": "account.passwd"`)
	for _, secret := range []string{password, key, "Failing row"} {
		require.NotContains(t, seen.String()+node.text(), secret)
	}
}
