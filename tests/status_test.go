package tests

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func TestStatusShowsAStuckSaveEvenWhileTheDatabaseIsDown(t *testing.T) {
	t.Parallel()
	postgres := pgtest.Private(t)
	database := postgres.ConnectionString("postgres")
	require.NoError(t, repotest.Migrate(database))
	key := masterKey(t, database)
	e := onDatabase(database, "NEXUS_HOME="+t.TempDir(), "NEXUS_API_KEY="+key)
	node := e.serve(t)
	awaitStatus := func(healthy bool, pattern string, args ...string) {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			printed, err := e.run(t, append([]string{"status"}, args...)...)
			assert.Regexp(c, regexp.MustCompile(pattern), printed)
			assert.Equal(c, healthy, err == nil)
		}, patience, 200*time.Millisecond)
	}

	conn := servertest.Dial(t, node.addr, key)
	host, err := api.NewHostServiceClient(conn).RegisterHost(t.Context(), &api.RegisterHostRequest{Name: "zone"})
	require.NoError(t, err)
	game := api.NewStateServiceClient(conn)
	claim, err := game.Claim(t.Context(), &api.ClaimRequest{Host: host.Host, World: "weather"})
	require.NoError(t, err)
	require.NoError(t, repotest.Open(t, database).Gorm(t.Context()).
		Exec(`ALTER TABLE realm.keys ADD CONSTRAINT jammed CHECK (version = 0)`).Error)
	go func() {
		_, _ = game.Save(t.Context(), &api.SaveRequest{Key: claim.Key, Host: host.Host, Epoch: claim.Epoch, Version: 1})
	}()
	awaitStatus(true, fmt.Sprintf(`(?m)^%d .*jammed`, claim.Key))

	require.NoError(t, postgres.Crash())
	backlog := `Database +unreachable(?s:.*)` + node.addr + ` +1 .* ago +database: unavailable`
	awaitStatus(false, backlog)
	awaitStatus(false, backlog, "--node", "http://"+node.addr)

	status, _, err := postJSON("http://"+node.addr, key, "AccountService/SignOn", `{"login": "alice", "password": "correct horse"}`)
	require.NoError(t, err)
	require.Equal(t, http.StatusServiceUnavailable, status)
}
