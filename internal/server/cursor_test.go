package server_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo/recovery"
)

func TestAResentRoundGetsItsFirstAnswersWithItsClaimsLoadedAfresh(t *testing.T) {
	z := newRig(t).zone()
	alice, bob, carol := z.newPlayer(nil), z.character(nil), z.character(nil)
	round := z.round(alice.saving(having(5)), alice.moving(pay(alice.key, bob, 2)), alice.moving(pay(alice.key, bob, 9)), claiming(bob), claiming(carol))
	first := must(z.try(round))(t)
	require.Equal(t, []string{"done", "NOT_ENOUGH", "done", "done"}, verdicts(first.Answers))
	elsewhere := z.secondNode()
	again := must(elsewhere.Sync(t.Context(), round))(t)
	assert.True(t, first.EqualVT(again), "%v\n%v", first, again)

	must(z.RenameCharacter(t.Context(), &api.RenameCharacterRequest{Character: bob, Name: "Robert"}))(t)
	z.evict(carol)
	again = must(elsewhere.Sync(t.Context(), round))(t)
	assert.Equal(t, []string{"done", "NOT_ENOUGH", "done", "CLAIM_LOST"}, verdicts(again.Answers))
	assert.Equal(t, "Robert", again.Answers[2].Snapshot.GetCharacter().Name)
	assert.Equal(t, []int64{3, 2}, []int64{z.gold(alice.key), z.gold(bob)})
}

func TestAUsedOldOrForgedCursorIsRefusedAndChangesNothing(t *testing.T) {
	z := newRig(t).zone()
	alice := z.character(nil)
	first := z.round(moving(mint(alice, 1)))
	must(z.try(first))(t)
	with := func(cursor []byte) error {
		round := z.round(moving(mint(alice, 100)))
		round.Cursor = cursor
		return errOf(z.try(round))
	}
	refused(t, api.Code_STALE_CURSOR, with(first.Cursor))
	z.finish(moving(mint(alice, 1)))
	refused(t, api.Code_STALE_CURSOR, errOf(z.try(first)))

	ahead := slices.Clone(z.cursor)
	ahead[0]++
	for _, forged := range [][]byte{nil, ahead, z.cursor[:len(z.cursor)-1], z.zone().cursor} {
		refused(t, api.Code_INVALID, with(forged))
	}
	z.finish(moving(mint(alice, 1)))
	assert.EqualValues(t, 3, z.gold(alice))
}

func TestARoundThatRacesItselfOnTwoNodesRunsOnce(t *testing.T) {
	z := newRig(t).zone()
	nodes, alice := []*rig{z.rig, z.secondNode()}, z.newPlayer(nil)
	for range 20 {
		round, replies := z.round(alice.saving(nil), alice.moving(mint(alice.key, 1))), make([]*api.SyncResponse, 4)
		require.Equal(t, map[api.Code]int{won: 4}, race(t, 4, func(i int) (err error) {
			replies[i], err = nodes[i%2].Sync(t.Context(), round)
			return err
		}))
		for _, reply := range replies {
			require.True(t, replies[0].EqualVT(reply), "%v\n%v", replies[0], reply)
		}
		z.cursor = replies[0].Cursor
	}
	assert.EqualValues(t, 20, z.gold(alice.key))
}

// Its host cannot go on without the reply, and no receipt's expiry takes that away.
func TestAClaimWhoseReplyWasLostIsNeverLeftHeldUnknownToItsHost(t *testing.T) {
	z := newRig(t).zone()
	alice := z.character(nil)
	round := z.round(claiming(alice))
	lost := must(z.Sync(t.Context(), round))(t)
	z.exec(`UPDATE realm.counters SET value = extract(epoch FROM now() + interval '1 hour') * 1000 WHERE name = 'receipt_horizon'`)
	refused(t, api.Code_EXPIRED, z.move(mint(alice, 1)))

	refused(t, api.Code_STALE_CURSOR, errOf(z.try(z.round(claiming(alice)))))
	epoch := must(z.try(round))(t).Answers[0].Epoch
	assert.Equal(t, lost.Answers[0].Epoch, epoch)
	z.finish(held{alice, epoch}.leaving())
	assert.False(t, z.load(alice).Claimed)
}

func TestADatabaseThatHasGoneBackInTimeIsRefusedByEveryNodeUntilItIsRecovered(t *testing.T) {
	t.Parallel()
	for lost, rewind := range map[string]string{
		"a round":                            `UPDATE realm.cursors SET (count, nonce, previous_nonce) = (SELECT count, nonce, previous_nonce FROM earlier)`,
		"a round, and another has its place": `UPDATE realm.cursors SET nonce = nonce # 1`,
		"only ids":                           `UPDATE realm.counters SET value = (SELECT next_id FROM earlier) WHERE name = 'next_id'`,
	} {
		t.Run(lost, func(t *testing.T) {
			z := newRig(t, servertest.Alone(t)).zone()
			other, alice := z.secondNode(), z.newPlayer(nil)
			z.exec(`CREATE TABLE earlier AS SELECT c.*, value AS next_id FROM realm.cursors AS c, realm.counters WHERE name = 'next_id'`)
			round := z.round(alice.saving(having(1)))
			round.WantIds = true
			used := must(z.try(round))(t).Ids

			z.exec(rewind)
			round = z.round(alice.saving(having(2)))
			round.WantIds = true
			assert.ErrorContains(t, refused(t, api.Code_UNAVAILABLE, errOf(z.try(round))), "nexus recover")
			for _, r := range []*rig{z.rig, other} {
				r.until(func() bool { return strings.Contains(r.page("/readyz"), "nexus recover") })
				assert.ErrorContains(t, errOf(r.hosts.TakeIds(t.Context(), &api.TakeIdsRequest{})), "nexus recover")
				assert.ErrorContains(t, r.move(mint(alice.key, 1)), "nexus recover")
			}

			must(recovery.Run(t.Context(), z.node.DB))(t)
			for _, r := range []*rig{z.rig, other} {
				r.until(r.ready)
				if reply, err := r.Sync(t.Context(), round); err != nil {
					refused(t, api.Code_EXPIRED, err)
				} else {
					assert.Equal(t, []string{"CLAIM_LOST"}, verdicts(reply.Unsaved))
				}
				fresh := join(t, r.node)
				assert.Greater(t, fresh.id(), used.First+used.Count)
				assert.Greater(t, fresh.zone().newPlayer(nil).key, used.First+used.Count, "the node has dropped its own ids")
			}
			assert.EqualValues(t, 1, z.gold(z.zone().logIn(alice.key).key))
		})
	}
}
