package repotest

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

// EditReplies relays a database on loopback, and passes whatever it says through edit.
// A nil result cuts the connection.
func EditReplies(t testing.TB, database string, edit func([]byte) []byte) string {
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

// LoseCommits relays a database. While lose is above zero, it cuts the connection in place of
// the reply to a COMMIT, which has taken effect, and counts lose down.
func LoseCommits(t testing.TB, database string, lose *atomic.Int64) string {
	t.Helper()
	return EditReplies(t, database, func(reply []byte) []byte {
		if left := lose.Load(); left > 0 && bytes.Contains(reply, []byte("COMMIT\x00")) && lose.CompareAndSwap(left, left-1) {
			return nil
		}
		return reply
	})
}
