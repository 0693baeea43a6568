package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func TestHostEndFreesThePlayersOfAGameServerThatStillPulses(t *testing.T) {
	t.Parallel()
	database := repotest.Migrated(t)
	e := onDatabase(database, "NEXUS_HOSTS_LEASE=1h")
	node := &servertest.Node{Addr: e.serve(t).addr, Key: masterKey(t, database)}
	ended, other := clienttest.Connect(t, node, func(o *client.Options) { o.Name = "zone-7" }), clienttest.Connect(t, node)
	alice, bystander := ended.NewPlayer(10), other.NewPlayer(0)

	e.fail(t, `no host has the id or name "zone-8"`, "host", "end", "zone-8")
	assert.Contains(t, e.succeed(t, "host", "end", "zone-7"), "Ended the host zone-7")

	assert.EqualValues(t, 10, other.LogIn(alice.Key()).Currencies["gold"])
	assert.Same(t, alice, clienttest.Next[client.Lost](ended).Claim)
	clienttest.Next[client.Registered](ended)
	assert.True(t, bystander.Held())
}
