package recipes_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/examples/recipes"
	"github.com/nexus/nexus/internal/testkit/clienttest"
)

func TestABossGivesItsLootOnceAWeekOnAnyHost(t *testing.T) {
	east, west := twoHosts(t)
	alice, crown := east.NewPlayer(0), &api.Item{Definition: "crown", Count: 1}
	first, err := recipes.LootBoss(east.Host, alice, "lich", 0, crown)
	require.NoError(t, err)
	doubleClick, err := recipes.LootBoss(east.Host, alice, "lich", 0, crown)
	require.NoError(t, err)
	transferred(east, first)
	east.Refusal(doubleClick, api.Code_CONDITION_FAILED)
	_, err = recipes.LootBoss(east.Host, alice, "lich", 0, crown)
	require.ErrorIs(t, err, recipes.ErrLockedOut)

	clienttest.Await[client.Released](east, alice.Abandon())
	alice = west.LogIn(alice.Key())
	_, err = recipes.LootBoss(west.Host, alice, "lich", 0, crown)
	require.ErrorIs(t, err, recipes.ErrLockedOut)
	nextWeek, err := recipes.LootBoss(west.Host, alice, "lich", 1, crown)
	require.NoError(t, err)
	transferred(west, nextWeek)
	require.Len(t, west.Stored(alice.Key()).Items, 2)
}
