package server_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

// The host keeps its round through an outage, so the node's memory sets no limit to how long one may last.
func TestARoundOfTenThousandCharactersOutlastsAnOutage(t *testing.T) {
	const characters = 10_000
	postgres := pgtest.Private(t)
	require.NoError(t, repotest.Migrate(postgres.ConnectionString("postgres")))
	z := newRig(t, func(c *config.Config) {
		c.Persistence.ConnectionString, c.Characters.OneOnline = postgres.ConnectionString("postgres"), false
		c.Characters.Slots = 100
	}).zone()
	var creates, claims, saves []*api.Request
	for range characters / 100 {
		account := z.account()
		for range 100 {
			creates = append(creates, api.NewRequest(&api.CreateCharacterRequest{Account: account, Name: fmt.Sprint("Hero", z.id())}))
		}
	}
	for _, created := range z.finish(creates...) {
		claims = append(claims, claiming(created.Key))
	}
	for _, claimed := range z.finish(claims...) {
		data := having(60, z.item("ore", "bag-1", 1), z.item("wood", "bag-2", 1))
		data.State = &api.State{Position: &api.Position{Zone: "highlands"}, Progress: &api.Progress{Xp: 60}}
		saves = append(saves, held{claimed.Key, claimed.Epoch}.saving(data))
	}

	require.NoError(t, postgres.Crash())
	z.until(func() bool { return !z.ready() })
	round := z.round(saves...)
	for range 3 {
		refused(t, api.Code_UNAVAILABLE, errOf(z.try(round)))
	}
	assert.Zero(t, z.metric("backlog_bytes"))

	require.NoError(t, postgres.Restart(t.Context()))
	z.until(z.ready)
	assert.Empty(t, must(z.try(round))(t).Unsaved)
	assert.EqualValues(t, characters, z.number(`SELECT count(*) FROM realm.keys JOIN realm.characters USING (id)
		WHERE xp = 60 AND amounts[1] = xp AND item_count = 2`))
}
