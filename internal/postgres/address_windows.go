package postgres

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
)

// address is a loopback port. Every local user can reach it, so it has a password,
// which is kept in the data folder.
type address struct{ port, password, passwordFile string }

func newAddress(dir string) (address, error) {
	a := address{passwordFile: filepath.Join(dir, "password")}
	password, err := os.ReadFile(a.passwordFile)
	if errors.Is(err, fs.ErrNotExist) {
		password = []byte(rand.Text())
		err = os.WriteFile(a.passwordFile, password, 0o600)
	}
	if err != nil {
		return address{}, err
	}
	a.password = string(password)

	free, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return address{}, err
	}
	a.port = strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	return a, free.Close()
}

func (address) reserve() error { return nil }

func (address) release() error { return nil }

func (a address) authentication() []string {
	return []string{"--auth=scram-sha-256", "--pwfile=" + a.passwordFile}
}

func (a address) settings() map[string]string {
	return map[string]string{"listen_addresses": "127.0.0.1", "port": a.port}
}

func (a address) connectionString(database string) string {
	return "postgres://postgres:" + a.password + "@127.0.0.1:" + a.port + "/" + url.PathEscape(database) + "?sslmode=disable"
}
