package server_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/server"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo"
)

const databaseVariable = "NEXUS_TEST_SERVE"

// init turns a copy of the test binary into a node, so that the node's memory can be told from its callers'.
func init() {
	c := config.Default()
	if c.Persistence.ConnectionString = os.Getenv(databaseVariable); c.Persistence.ConnectionString == "" {
		return
	}
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	go func() { // The main goroutine is tied to its thread here.
		listener, err := net.FileListener(os.NewFile(3, "listener"))
		check(err)
		db, err := repo.OpenRealm(context.Background(), c.Persistence, server.Workers(c))
		check(err)
		s, err := server.New(context.Background(), db, c, slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
		check(err)
		check(s.Serve(context.Background(), listener))
	}()
	_, _ = os.Stdin.Read(make([]byte, 1)) // until the benchmark has ended, in any way
	os.Exit(0)
}

// inAProcess starts another node for the rig's realm, and returns a reader of that process's numbers in /proc.
func (r *rig) inAProcess() (_ *rig, read func(file, name string) float64) {
	listener := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))(r.t)
	defer listener.Close()
	socket := must(listener.File())(r.t)
	defer socket.Close()
	process := exec.CommandContext(lasting(r.t), must(os.Executable())(r.t))
	process.Env = append(os.Environ(), databaseVariable+"="+r.node.Config.Persistence.ConnectionString)
	process.ExtraFiles, process.Stderr = []*os.File{socket}, os.Stderr
	stdin := must(process.StdinPipe())(r.t)
	require.NoError(r.t, process.Start())
	r.t.Cleanup(func() {
		require.NoError(r.t, stdin.Close())
		require.NoError(r.t, process.Wait())
	})
	node := *r.node
	node.Addr = listener.Addr().String()
	return join(r.t, &node), func(file, name string) float64 {
		text := must(os.ReadFile(fmt.Sprintf("/proc/%d/%s", process.Process.Pid, file)))(r.t)
		return must(strconv.ParseFloat(string(regexp.MustCompile(name + `:\s+(\d+)`).FindSubmatch(text)[1]), 64))(r.t)
	}
}

// BenchmarkLargeLogins has b.N characters of 1 MiB log in at once. Run it with -benchtime=1000x.
func BenchmarkLargeLogins(b *testing.B) {
	z := join(b, servertest.Start(b, servertest.Alone(b))).zone()
	var creates []*api.Request
	for range b.N {
		creates = append(creates, api.NewRequest(&api.CreateCharacterRequest{Account: z.account(), Name: fmt.Sprint("Hero", z.id())}))
	}
	characters := z.finish(creates...)
	z.exec(`INSERT INTO realm.components (key_id, name, version, is_json, data) SELECT id, 'map', 0, false, blob FROM realm.keys, CAST(repeat('x', 1 << 20) AS bytea) AS blob;
		UPDATE realm.keys SET data_bytes = 1 << 20`)
	measured, read := z.inAProcess()
	game := clienttest.Connect(b, measured.node)

	b.ResetTimer()
	for _, character := range characters {
		game.Claim(character.Key)
	}
	for range characters {
		require.Len(b, clienttest.Next[client.Claimed](game).Claim.Components["map"].GetData(), 1<<20)
	}
	b.StopTimer()
	b.ReportMetric(read("status", "VmHWM")/1000, "peak-MB")
	b.ReportMetric(read("io", "rchar")/float64(b.N<<20), "loads/op")
}

// BenchmarkUnreadReplies has forty callers ask for a key of 15 MiB and read nothing, and times ordinary logins meanwhile.
func BenchmarkUnreadReplies(b *testing.B) {
	r := join(b, servertest.Start(b))
	heavy, alice := r.character(weighing(15)), r.character(having(1))
	measured, read := r.inAProcess()
	for range 40 {
		measured.loadUnread(heavy)
	}
	time.Sleep(3 * time.Second) // for the node to load all that it is going to
	z := measured.zone()
	for b.Loop() {
		require.Equal(b, []string{"done"}, verdicts(z.sync(held{alice, z.sync(claiming(alice)).Answers[0].Epoch}.leaving()).Answers))
	}
	b.ReportMetric(read("status", "VmHWM")/1000, "peak-MB")
}
