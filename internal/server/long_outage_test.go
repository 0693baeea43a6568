package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

// One host sends them all, and sends each though the one before is unanswered: the hardest case.
func TestTenMinutesOfSavesFromTenThousandCharactersOutlastAnOutage(t *testing.T) {
	const characters, autosaves = 10_000, 10 * 60 / 10
	postgres := pgtest.Private(t)
	require.NoError(t, repotest.Migrate(postgres.ConnectionString("postgres")))
	r := newRig(t, func(c *config.Config) {
		c.Persistence.ConnectionString, c.Characters.OneOnline = postgres.ConnectionString("postgres"), false
		c.Characters.Slots = 100
	})
	s := r.stream()
	postAll := func(requests []*api.Request) []*api.Request {
		for frame := range slices.Chunk(requests, 1000) {
			s.post(frame...)
		}
		return requests
	}
	var creates, claims []*api.Request
	for range characters / 100 {
		account := r.account()
		for range 100 {
			create := &api.CreateCharacterRequest{Account: account, Name: fmt.Sprint("Hero", r.id())}
			creates = append(creates, &api.Request{Request: &api.Request_CreateCharacter{CreateCharacter: create}})
		}
	}
	for _, create := range postAll(creates) {
		claims = append(claims, &api.Request{Request: &api.Request_Claim{Claim: &api.ClaimRequest{Host: r.host, Key: s.await(create).Key}}})
	}
	players := map[*owner][]*api.Item{}
	for _, claim := range postAll(claims) {
		answer := s.await(claim)
		players[&owner{rig: r, key: answer.Key, epoch: answer.Epoch}] = []*api.Item{r.item("ore", "bag-1", 1), r.item("wood", "bag-2", 1)}
	}

	require.NoError(t, postgres.Crash())
	r.until(func() bool { return strings.Contains(r.page("/readyz"), "unreachable") })
	for round := range int64(autosaves) {
		var saves []*api.Request
		for player, items := range players {
			data := having(round+1, items...)
			data.State = &api.State{Position: &api.Position{Zone: "highlands", X: float64(round)}, Progress: &api.Progress{Xp: round + 1}}
			saves = append(saves, saving(player.stamp(data)))
		}
		postAll(saves)
		s.sync()
		require.Zero(t, r.metric("full_total"), "after %d s", 10*round)
	}
	require.Empty(t, s.answers)
	t.Logf("queued: %.0f MiB", r.metric("backlog_bytes")/(1<<20))

	require.NoError(t, postgres.Restart(t.Context()))
	for left := characters * autosaves; left > 0; {
		for _, answer := range must(s.Receive())(t).Answers {
			if left--; answer.Full || answer.Refusal != nil {
				require.FailNow(t, "a save was not committed", answer.String())
			}
		}
	}
	assert.EqualValues(t, characters, r.number(`SELECT count(*) FROM realm.keys JOIN realm.characters USING (id)
		WHERE xp = ? AND amounts[1] = xp AND version = xp AND item_count = 2`, autosaves))
}
