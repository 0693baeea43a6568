package recipes_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/examples/recipes"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func TestADailyResetReachesEveryOfflineCharacterOnce(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t, servertest.Alone(t))
	repotest.FillCharacters(t, node.DB, api.DefaultPageSize)
	zone, tool := clienttest.Connect(t, node), clienttest.Connect(t, node)
	playedOn := func(day int) *api.Data {
		data := &api.Data{Components: client.Components{}}
		require.NoError(t, recipes.DailyLog.Set(data.Components, recipes.Dailies{Day: day, Quests: 3}))
		return data
	}
	online, locked, early := zone.LogIn(zone.NewCharacter(playedOn(1))), zone.NewCharacter(playedOn(1)), zone.NewCharacter(playedOn(2))
	alt := clienttest.Await[client.Created](zone, zone.CreateCharacter(online.About.GetCharacter().Account, "Alt", playedOn(1))).Key
	db := node.DB.Gorm(t.Context())
	require.NoError(t, db.Exec(`UPDATE account.accounts SET locked_at = now() WHERE id = (SELECT account_id FROM realm.keys WHERE id = ?)`, locked).Error)
	zone.Refusal(zone.Claim(locked), api.Code_ACCOUNT_LOCKED)

	for reset := recipes.NewDailyReset(tool.Host, 2); !reset.Done(); {
		require.NoError(t, reset.Handle(clienttest.Next[client.Event](tool)))
	}

	for key, want := range map[int64]recipes.Dailies{locked: {Day: 2}, alt: {Day: 2}, early: {Day: 2, Quests: 3}, online.Key(): {Day: 1, Quests: 3}} {
		stored, err := recipes.DailyLog.Get(zone.Stored(key).Components)
		require.NoError(t, err)
		require.Equal(t, want, stored)
	}
	var logs, claims, points int64
	require.NoError(t, db.Raw(`SELECT (SELECT count(*) FROM realm.components), (SELECT count(*) FROM realm.keys WHERE host_id <> 0),
		(SELECT count(*) FROM realm.points)`).Row().Scan(&logs, &claims, &points))
	require.Equal(t, []int64{api.DefaultPageSize + 4, 1, 0}, []int64{logs, claims, points})
}
