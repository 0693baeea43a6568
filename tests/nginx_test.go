package tests

import (
	"bytes"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// nginxConfig leaves all that concerns proxying at its default. It keeps its files in the test's folder, which its
// worker may write since it stays the same user. Unless that is root, nginx ignores `user`.
const nginxConfig = `
daemon off;
user root;
pid nginx.pid;
error_log stderr notice;
events {}
http {
	log_format brief '$server_protocol $uri $status';
	access_log access.log brief;
	client_body_temp_path body;
	proxy_temp_path proxy;
	fastcgi_temp_path fastcgi;
	scgi_temp_path scgi;
	uwsgi_temp_path uwsgi;
	server {
		listen %s;
		%s
		location / { proxy_pass http://%s; }
	}
}`

// behindNginx returns the address of a proxy for a node, and the path of its log of calls.
func behindNginx(t *testing.T, node, settings string) (addr, accessLog string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	socket, err := listener.(*net.TCPListener).File()
	require.NoError(t, err)
	defer socket.Close()

	addr, folder := listener.Addr().String(), t.TempDir()
	writeFile(t, filepath.Join(folder, "nginx.conf"), fmt.Sprintf(nginxConfig, addr, settings, node))
	cmd := exec.Command(installed(t, "nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr")
	// nginx inherits the socket, as it does in an upgrade, so no other test can take the port first.
	cmd.ExtraFiles, cmd.Env = []*os.File{socket}, []string{"NGINX=3;"}
	proxy := start(t, cmd)
	proxy.await(`start worker process \d`)
	t.Cleanup(func() {
		assert.NoError(t, proxy.stop(syscall.SIGTERM)) // Killing it would leave its worker.
		if t.Failed() {
			t.Log(proxy.text())
		}
	})
	return addr, filepath.Join(folder, "access.log")
}

func TestTheProtocolPagesSessionWorksThroughNginx(t *testing.T) {
	t.Parallel()
	installed(t, "curl")
	installed(t, "jq")
	readPage(t, "../docs/protocol.md").follow(t, "sh curl", func(t *testing.T, node string) string {
		addr, _ := behindNginx(t, node, "")
		return addr
	})
}

func TestTheGoClientWorksThroughNginx(t *testing.T) {
	t.Parallel()
	installed(t, "nginx")
	database := repotest.Migrated(t)
	// A pulse waits for a third of this lease, which is longer than a test waits for news.
	node, key := onDatabase(database, "NEXUS_HOSTS_LEASE=150s").serve(t), masterKey(t, database)
	connect := func(t *testing.T, settings string) (_ *clienttest.Game, accessLog string) {
		addr, accessLog := behindNginx(t, node.addr, settings)
		return clienttest.Connect(t, &servertest.Node{Addr: addr, Key: key}), accessLog
	}
	saveComponents := func(t *testing.T, g *clienttest.Game, owner *client.Claim, count, size int) {
		for i := range count {
			owner.Components["map"+strconv.Itoa(i)] = &api.Component{Data: bytes.Repeat([]byte{byte(i)}, size)}
		}
		clienttest.Await[client.Saved](g, owner.Save())
		assert.True(t, maps.EqualFunc(owner.Components, g.Stored(owner.Key()).Components, func(live, stored *api.Component) bool {
			return bytes.Equal(live.Data, stored.Data)
		}))
	}

	t.Run("with its defaults", func(t *testing.T) {
		g, accessLog := connect(t, "")
		alice, bob := g.NewPlayer(100), g.NewPlayer(0)
		saveComponents(t, g, alice, 5, 1000<<10)

		parcel := g.NewParcel()
		g.Commit(client.Send(parcel, client.Parcel{From: alice, To: bob.Key()}), client.Pay(alice, parcel, "gold", 30))
		assert.Same(t, bob, clienttest.Next[client.ParcelWaiting](g).Claim, "a waiting pulse brings the news")
		require.NoError(t, g.Close(t.Context()))

		calls, err := os.ReadFile(accessLog)
		require.NoError(t, err)
		assert.Contains(t, string(calls), "HTTP/1.1 /nexus.v1.StateService/Sync 200")
		assert.NotRegexp(t, `(?m) (413|5\d\d)$`, string(calls))
	})
	t.Run("what its defaults turn away is refused alone", func(t *testing.T) {
		g, _ := connect(t, "")
		owner, other := g.NewPlayer(0), g.NewPlayer(0)
		huge := &api.Component{Data: make([]byte, api.MaxComponentSize)}
		owner.Components["map"], owner.Currencies["gold"], other.Currencies["gold"] = huge, 1, 2
		g.Refusal(owner.LogOut(), api.Code_TOO_LARGE)
		assert.Empty(t, g.Stored(owner.Key()).Currencies, "no piece of the save is stored")
		assert.EqualValues(t, 2, g.Stored(other.Key()).Currencies["gold"])

		delete(owner.Components, "map")
		g.Refusal(g.Transfer(client.PutComponent(client.Key(g.NewCharacter(nil)), "map", huge)), api.Code_TOO_LARGE)
		clienttest.Await[client.Released](g, owner.LogOut())
	})
	t.Run("with the manual's settings, for the largest component", func(t *testing.T) {
		g, _ := connect(t, documented(t, "operating.md", "nginx"))
		saveComponents(t, g, g.NewPlayer(0), 1, api.MaxComponentSize)
	})
}
