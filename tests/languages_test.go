//go:build languages

// These tests need Node.js, .NET and grpcurl, which .ci/run installs.

package tests

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func TestExamplesInOtherLanguagesSurviveLostRepliesARefusalAndARestart(t *testing.T) {
	t.Parallel()
	for language, example := range map[string]struct{ build, run string }{
		"typescript": {"npm ci && npm run build && node dist/nexus.test.js", "node dist/main.js"},
		"csharp":     {"dotnet build --disable-build-servers --output bin", "dotnet bin/Example.dll"},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			folder := "../examples/" + language
			output, err := shell(folder, example.build).CombinedOutput()
			require.NoError(t, err, "%s", output)

			e, _ := devHome(t)
			dev, key := e.dev(t)
			cmd := shell(folder, "exec "+example.run, "NEXUS_URL="+losingFirstReplies(t, dev.addr), "NEXUS_API_KEY="+key)
			keyboard, err := cmd.StdinPipe()
			require.NoError(t, err)
			game := start(t, cmd)
			game.await(`(?s)sending again.*refused: Bob.*trade 3:`)
			assert.Contains(t, e.succeed(t, "host", "list", "--json"), `"`+game.await(`(?m)^host (\d+)`)+`"`, "a host's id keeps all its bits")

			require.NoError(t, dev.stop(os.Interrupt), dev.text())
			trades := func() int64 { return int64(strings.Count(game.text(), "\ntrade ")) }
			before := trades()
			dev, _ = e.dev(t, "--listen", dev.addr)
			game.await(fmt.Sprintf(`trade %d:`, before+3))
			_, err = fmt.Fprintln(keyboard)
			require.NoError(t, err)
			require.NoError(t, game.wait(), game.text())

			var gold int64
			var items []string
			for _, player := range []string{`right for (\d+)`, `right for \d+ and (\d+)`} {
				id, err := strconv.ParseInt(game.await(player), 10, 64)
				require.NoError(t, err)
				stored, err := api.NewStateServiceClient(servertest.Dial(t, dev.addr, key)).Load(t.Context(), &api.LoadRequest{Key: id})
				require.NoError(t, err)
				assert.False(t, stored.Snapshot.Claimed)
				gold += stored.Snapshot.Data.Currencies["gold"]
				for _, item := range stored.Snapshot.Data.Items {
					items = append(items, item.Definition)
				}
			}
			const startingGold = 1<<53 + 1 + 100
			assert.Equal(t, startingGold+1+trades(), gold, "a coin is looted with each trade, and with the refused one")
			assert.ElementsMatch(t, []string{"sword", "shield"}, items)
			e.succeed(t, "verify")
			require.NoError(t, dev.stop(os.Interrupt), dev.text())
		})
	}
}

func TestGrpcurlWorksAsTheManualShows(t *testing.T) { followManual(t, "sh grpcurl") }

// losingFirstReplies relays a node, and hangs up in place of its first reply to each request.
// So a client gets nowhere unless it sends the very same request again.
func losingFirstReplies(t *testing.T, addr string) (relayURL string) {
	var answered sync.Map
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // nexus refuses one that is cut short
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: addr})
		proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
		proxy.ModifyResponse = func(*http.Response) error {
			if _, again := answered.LoadOrStore(r.URL.Path+string(body), true); !again {
				return errors.New("lost")
			}
			return nil
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(relay.Close)
	return relay.URL
}
