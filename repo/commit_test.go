package repo_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/repotest"
)

// replaceReplies relays a database on loopback, and passes whatever it says through edit.
// A nil result cuts the connection.
func replaceReplies(t *testing.T, database string, edit func([]byte) []byte) string {
	t.Helper()
	config, err := pgconn.ParseConfig(database)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	relay := func(client net.Conn) {
		defer client.Close()
		network, address := pgconn.NetworkAddress(config.Host, config.Port)
		server, err := net.Dial(network, address)
		if err != nil {
			return
		}
		go func() {
			defer server.Close()
			_, _ = io.Copy(server, client)
		}()
		for buffer := make([]byte, 64<<10); ; {
			n, err := server.Read(buffer)
			reply := edit(buffer[:n])
			if err != nil || reply == nil {
				return
			}
			_, _ = client.Write(reply)
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client)
		}
	}()
	return fmt.Sprintf("postgres://%s:%s@%s/%s?sslmode=disable", config.User, config.Password, listener.Addr(), config.Database)
}

func TestAUnitWhoseCommitReplyIsLostIsNotRunAgain(t *testing.T) {
	t.Parallel()
	db := repotest.Open(t, replaceReplies(t, newDatabase(t), func(reply []byte) []byte {
		if bytes.Contains(reply, []byte("COMMIT\x00")) {
			return nil
		}
		return reply
	}))
	attempts := 0
	err := db.Transact(t.Context(), func(tx repo.Tx) error {
		attempts++
		return note(tx, attempts)
	})
	require.Equal(t, repo.OutcomeUnknown, repo.CodeOf(err))
	require.False(t, repo.OutcomeUnknown.Transient())
	require.Equal(t, []int{1}, notes(t, db))
}
