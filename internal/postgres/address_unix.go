//go:build unix

package postgres

import (
	"crypto/rand"
	"net/url"
	"os"
)

// address is a socket in a folder that only PostgreSQL's account and root can enter,
// so it needs no password.
type address struct{ socketDir string }

// newAddress picks a folder in /tmp. The data folder and TMPDIR will not do: a
// socket's path ends at about 100 bytes, and they may be closed to PostgreSQL's account.
func newAddress(string) (address, error) {
	return address{socketDir: "/tmp/nexus-socket-" + rand.Text()}, nil
}

func (a address) reserve() error { return makeServerDir(a.socketDir) }

func (a address) release() error { return os.RemoveAll(a.socketDir) }

func (address) authentication() []string { return []string{"--auth-local=trust", "--auth-host=reject"} }

func (a address) settings() map[string]string {
	return map[string]string{"listen_addresses": "", "unix_socket_directories": a.socketDir, "port": "5432"}
}

func (a address) connectionString(database string) string {
	return "postgres://postgres@/" + url.PathEscape(database) + "?host=" + a.socketDir + "&port=5432&sslmode=disable"
}
