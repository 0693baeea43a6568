package tests

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// assertPeakMemory checks the most that a node has ever held, where the system tells.
func (n *node) assertPeakMemory(t *testing.T, limit int) {
	if runtime.GOOS != "linux" {
		return
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.Process.Pid))
	require.NoError(t, err)
	peak, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(string(status))[1])
	require.NoError(t, err)
	t.Logf("peak memory: %d MiB", peak>>10)
	assert.Less(t, peak<<10, limit)
}

// post makes a plain call of the state service, on a connection of its own, and leaves the reply unread.
func (s *stage) post(addr, method, format string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, "http://"+addr+"/nexus.v1.StateService/"+method, bytes.NewReader(body))
	require.NoError(s.t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + s.key}, "Content-Type": {"application/" + format}}
	transport := &http.Transport{Protocols: new(http.Protocols), DisableCompression: true, DisableKeepAlives: true}
	transport.Protocols.SetUnencryptedHTTP2(true)
	return transport.RoundTrip(request)
}

// postSave returns the status of a plain call, or else the code of its refusal.
func (s *stage) postSave(addr, format string, body []byte) string {
	response, err := s.post(addr, "Save", format, body)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	if code := response.Header.Get("Nexus-Refusal"); code != "" {
		return code
	}
	return response.Status
}

func TestOversizedAndDeeplyNestedRequestsAreRefusedInBoundedMemory(t *testing.T) {
	t.Parallel()
	s := newStage(t, repotest.Migrated(t))
	running := onDatabase(s.database, crowded...).serve(t)
	host := s.connect(running.addr)
	alice := claimAll(t, host, s.characters(host, running.addr, 1, nil))[0]

	const size = api.MaxRequestSize
	emptyItems := func(count int) []byte {
		return append(protowire.AppendVarint([]byte{6<<3 | 2}, uint64(2*count)), bytes.Repeat([]byte{3<<3 | 2, 0}, count)...)
	}
	requests := []struct {
		name, format string
		body         []byte
		code         string
	}{
		{"too many bytes", "proto", make([]byte, api.MaxFrameSize+1), "TOO_LARGE"},
		{"empty items", "proto", emptyItems(size / 2), "TOO_LARGE"},
		{"as many empty items as are decoded", "proto", emptyItems(api.MaxValues - 1), "INVALID"},
		{"nested groups", "proto", bytes.Repeat([]byte{15<<3 | 3}, size), "INVALID"},
		{"empty items", "json", []byte(`{"data":{"items":[` + strings.Repeat("{},", size/3) + `{}]}}`), "TOO_LARGE"},
		{"nested lists", "json", []byte(`{"data":` + strings.Repeat("[", size)), "TOO_LARGE"},
	}
	var all sync.WaitGroup
	for range 16 {
		for _, r := range requests {
			all.Go(func() {
				assert.Contains(t, []string{r.code, "429 Too Many Requests"}, s.postSave(running.addr, r.format, r.body), "%s in %s", r.name, r.format)
			})
		}
	}
	alice.Save()
	assert.Len(t, answers[client.Saved](t, host), 1)
	all.Wait()
	for _, r := range requests { // The budget is whole again.
		assert.Equal(t, r.code, s.postSave(running.addr, r.format, r.body), "%s in %s", r.name, r.format)
	}
	running.assertPeakMemory(t, 1<<30)
}

func TestClientSavesMoreValuesThanOneMessageMayHold(t *testing.T) {
	t.Parallel()
	s := newStage(t, repotest.Migrated(t))
	running := onDatabase(s.database, crowded...).serve(t)
	host := s.connect(running.addr)
	claims := claimAll(t, host, s.characters(host, running.addr, 3, nil))
	for i, bars := range []int{100, 250, 300} { // the first two are too many together, and the last by itself
		for bar := range bars {
			claims[i].State.AbilityBars[fmt.Sprint(bar)] = &api.AbilityBar{Abilities: make([]string, api.MaxEntries)}
		}
		claims[i].Save()
	}
	require.Len(t, answers[client.Saved](t, host), len(claims))
	for _, claim := range claims {
		host.Load(claim.Key())
		loaded := answers[client.Loaded](t, host)
		require.Len(t, loaded, 1)
		assert.Len(t, loaded[0].Snapshot.Data.State.AbilityBars, len(claim.State.AbilityBars))
	}
}

func TestCallerThatStopsReadingHarmsNoOther(t *testing.T) {
	t.Parallel()
	s := newStage(t, repotest.Migrated(t))
	running := onDatabase(s.database, crowded...).serve(t)
	host := s.connect(running.addr)
	heavy := &api.Data{Components: map[string]*api.Component{"blob": {Data: make([]byte, api.MaxComponentSize)}}}
	keys := s.characters(host, running.addr, 2, heavy)
	claims := claimAll(t, host, keys)

	// Its answers would come to a gibibyte.
	const loads = 1024
	deaf, err := api.NewHostServiceClient(servertest.Dial(t, running.addr, s.key)).RegisterHost(t.Context(), &api.RegisterHostRequest{Name: "deaf", Rounds: true})
	require.NoError(t, err)
	round := &api.SyncRequest{Host: deaf.Host, Cursor: deaf.Cursor}
	for ticket := range uint64(loads) {
		round.Requests = append(round.Requests, &api.Request{Ticket: ticket + 1, Request: &api.Request_Load{Load: &api.LoadRequest{Key: keys[0]}}})
	}
	body, err := round.MarshalVT()
	require.NoError(t, err)
	unread, err := s.post(running.addr, "Sync", "proto", body)
	require.NoError(t, err)
	defer unread.Body.Close()
	require.Equal(t, http.StatusOK, unread.StatusCode) // So the node is writing the reply.

	for _, claim := range claims {
		claim.State.Progress.Xp++
		claim.Save()
		host.Load(claim.Key())
	}
	assert.Len(t, answers[client.Loaded](t, host), len(claims))
	running.assertPeakMemory(t, 512<<20)
}
