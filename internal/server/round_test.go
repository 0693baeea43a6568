package server_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
)

// evict ends a claim, as an operator does by force.
func (r *rig) evict(key int64) {
	require.NoError(r.t, r.node.DB.Transact(r.t.Context(), func(tx repo.Tx) error {
		return realm.NewForCommand(r.node.DB, r.node.Config).Within(tx, func(w *rules.Workspace) error {
			w.Evict(key, "forced")
			return nil
		})
	}))
}

// stuckKeys returns the keys that `nexus status` names, each with its error.
func (r *rig) stuckKeys() map[int64]string {
	stuck := map[int64]string{}
	for _, retrying := range must(adminapi.NewAdminServiceClient(r.conn).GetStatus(r.t.Context(), &adminapi.PageRequest{}))(r.t).Nodes[0].Backlog.GetRetrying() {
		for _, key := range retrying.Keys {
			stuck[key] = retrying.Error
		}
	}
	return stuck
}

func TestABriefLockIsWaitedForSoThatSavesCommitTogether(t *testing.T) {
	z := newRig(t).zone()
	alice, bob, neighbour := z.newPlayer(having(1)), z.newPlayer(having(0)), z.zone()
	carol := neighbour.newPlayer(nil)
	unlock := z.lock("realm.keys", alice.key)
	synced := meanwhile(z.rig, z.Sync, z.round(alice.saving(having(0)), bob.saving(having(1))))
	z.until(func() bool { return z.metric("backlog_retrying_sets") == 1 })
	neighbour.finish(carol.saving(having(1)))
	assert.Zero(t, z.gold(bob.key))

	unlock()
	assert.Empty(t, must(synced())(t).Unsaved)
	assert.Equal(t, []int64{0, 1}, []int64{z.gold(alice.key), z.gold(bob.key)})
	assert.EqualValues(t, 1, z.number(`SELECT count(DISTINCT xmin::text) FROM realm.keys WHERE id IN (?, ?)`, alice.key, bob.key))
}

func TestALastingLockPutsOffItsSaveAloneAndIsNamed(t *testing.T) {
	z := newRig(t).zone()
	alice, bob := z.newPlayer(nil), z.newPlayer(nil)
	unlock := z.lock("realm.keys", alice.key)
	logout := alice.leaving()
	put := func(gold int64) {
		reply := z.sync(alice.saving(having(gold)), bob.saving(having(gold)), logout)
		require.Equal(t, []string{"later", "later"}, verdicts(append(reply.Unsaved, reply.Answers...)))
		assert.Equal(t, []int64{alice.key, gold}, []int64{reply.Unsaved[0].Key, z.gold(bob.key)})
	}
	put(1)
	assert.Equal(t, map[int64]string{alice.key: realm.ErrLocked.Error()}, z.stuckKeys())
	batches := z.metric(`batch_sets_count{worker="save"}`)
	put(2)
	assert.Equal(t, batches+1, z.metric(`batch_sets_count{worker="save"}`), "the next round does not wait")

	unlock()
	z.finish(alice.saving(having(3)), logout)
	assert.EqualValues(t, 3, z.gold(alice.key))
	assert.Empty(t, z.stuckKeys())
}

func TestARequestDoesNotRunIfItsClaimsSaveIsRefused(t *testing.T) {
	z := newRig(t).zone()
	sword := z.item("sword", "", 1)
	alice, bob := z.newPlayer(having(5)), z.newPlayer(having(0, sword))
	reply := z.sync(alice.saving(having(9, sword)), bob.saving(having(1)), alice.moving(mint(alice.key, 1)), alice.leaving(), bob.moving(mint(bob.key, 1)))
	assert.Equal(t, []string{"NOT_YOURS"}, verdicts(reply.Unsaved))
	assert.Equal(t, []string{"NOT_YOURS", "NOT_YOURS", "done"}, verdicts(reply.Answers))
	assert.Equal(t, []int64{5, 2}, []int64{z.gold(alice.key), z.gold(bob.key)})
	assert.True(t, z.load(alice.key).Claimed)
}

func TestAllThatFollowsALaterOnItsKeysIsLaterUntilTheTransferIsBusy(t *testing.T) {
	z := newRig(t).zone()
	bank, alice, bob, carol := z.character(nil), z.character(having(1)), z.character(nil), z.character(nil)
	z.lock("realm.keys", bank)
	waiting := []*api.Request{moving(pay(alice, bank, 1)), moving(pay(alice, bob, 1)), loading(bob)}
	reply := z.sync(append(waiting, moving(mint(carol, 1)))...)
	require.Equal(t, []string{"later", "later", "later", "done"}, verdicts(reply.Answers))

	z.until(func() bool {
		reply = z.sync(waiting...)
		return !reply.Answers[0].Later
	})
	require.Equal(t, []string{"BUSY", "done", "done"}, verdicts(reply.Answers))
	assert.Equal(t, bank, reply.Answers[0].Refusal.Key)
	assert.EqualValues(t, 1, reply.Answers[2].Snapshot.Data.Currencies["gold"])
}

func TestAReadDoesNotSeeTheWritesThatFollowIt(t *testing.T) {
	z := newRig(t).zone()
	alice := z.character(nil)
	answers := z.finish(moving(mint(alice, 1)), loading(alice), moving(mint(alice, 1)), loading(alice))
	assert.Equal(t, []int64{1, 2}, []int64{answers[1].Snapshot.Data.Currencies["gold"], answers[3].Snapshot.Data.Currencies["gold"]})
}

func TestASaveThatFailsInTheDatabaseIsSetAsideAndTheRestCommits(t *testing.T) {
	z := newRig(t).zone()
	alice, bob, carol := z.newPlayer(nil), z.newPlayer(nil), z.newPlayer(nil)
	const raiseException = "P0001"
	mend := z.failWrites("realm.keys", fmt.Sprint("NEW.id = ", bob.key), raiseException)
	logout := bob.leaving()
	reply := z.sync(alice.saving(having(1)), bob.saving(having(1)), carol.saving(having(1)), logout, carol.moving(mint(carol.key, 1)))
	require.Equal(t, []string{"later", "later", "done"}, verdicts(append(reply.Unsaved, reply.Answers...)))
	assert.Equal(t, []int64{1, 0, 2}, []int64{z.gold(alice.key), z.gold(bob.key), z.gold(carol.key)})
	assert.Contains(t, z.stuckKeys()[bob.key], raiseException)

	mend()
	z.finish(bob.saving(having(1)), logout)
	assert.EqualValues(t, 1, z.gold(bob.key))
}

func TestARequestThatFailsInTheDatabaseIsRefusedAlone(t *testing.T) {
	z := newRig(t).zone()
	alice, bob := z.newPlayer(nil), z.character(nil)
	z.failWrites("realm.ledger", "NEW.amount = 666", "P0001")
	reply := z.sync(alice.saving(having(1)), moving(mint(bob, 1)), moving(mint(bob, 666)), moving(mint(bob, 2)))
	assert.Equal(t, []string{"done", "BUSY", "done"}, verdicts(reply.Answers))
	assert.Equal(t, []int64{1, 3}, []int64{z.gold(alice.key), z.gold(bob)})
}

func (z *zone) stage(saves ...*api.Request) {
	round := z.round(saves...)
	round.Staged = true
	for range 2 { // a resend stages nothing more
		must(z.try(round))(z.t)
	}
}

func TestStagedSavesCommitOnlyWithTheLastRound(t *testing.T) {
	z := newRig(t).zone()
	alice, bob := z.newPlayer(having(9)), z.newPlayer(nil)
	bag := z.item("bag", "", 1)
	z.stage(alice.saving(having(5, z.inside(bag, "gem", ""))))
	z.stage(alice.saving(having(4, bag)), bob.saving(having(5)))
	assert.Equal(t, []int64{9, 0, 3}, []int64{z.gold(alice.key), z.gold(bob.key), z.number(`SELECT count(*) FROM realm.staged_saves`)})

	last := z.round(bob.moving(mint(bob.key, 1)))
	for _, r := range []*rig{z.secondNode(), z.rig} {
		assert.Empty(t, must(r.Sync(t.Context(), last))(t).Unsaved)
		assert.Equal(t, []int64{4, 6, 0}, []int64{z.gold(alice.key), z.gold(bob.key), z.number(`SELECT count(*) FROM realm.staged_saves`)})
	}
	assert.Len(t, z.items(alice.key), 2)
}

func TestChangedGoodsOfAClaimThatWasTakenCommitNothingAndEndTheHost(t *testing.T) {
	z := newRig(t, shortLease).zone()
	alice, bob := z.newPlayer(having(1)), z.newPlayer(nil)
	z.until(func() bool { return z.tryClaim(alice.key) == nil })
	pulse := func() error { return errOf(z.hosts.Pulse(t.Context(), &api.PulseRequest{Host: z.host})) }

	moved := &api.Data{State: &api.State{Position: &api.Position{Zone: "town"}}}
	assert.Equal(t, []string{"CLAIM_LOST"}, verdicts(z.sync(alice.saving(moved), bob.saving(having(7))).Unsaved), "with its goods unchanged it drops alone")
	require.NoError(t, pulse())

	handOver := z.round(alice.saving(having(0)), bob.saving(having(8)))
	for range 2 {
		refused(t, api.Code_HOST_ENDED, errOf(z.try(handOver)))
	}
	refused(t, api.Code_HOST_ENDED, pulse())
	assert.Equal(t, []int64{1, 7}, []int64{z.gold(alice.key), z.gold(bob.key)})
}

func TestAClaimThatAnOperatorHasForcedDropsAlone(t *testing.T) {
	z := newRig(t).zone()
	alice, bob := z.newPlayer(having(1)), z.newPlayer(nil)
	z.evict(alice.key)
	assert.Equal(t, []string{"CLAIM_LOST"}, verdicts(z.sync(alice.saving(having(0)), bob.saving(having(1))).Unsaved))
	assert.Equal(t, []int64{1, 1}, []int64{z.gold(alice.key), z.gold(bob.key)})
}

func TestSingleCallsCannotTouchTheClaimsOfAHostThatUsesRounds(t *testing.T) {
	z := newRig(t).zone()
	alice := z.newPlayer(having(1))
	z.finish(alice.saving(having(2)))
	for _, version := range []int64{1, 2} {
		save := &api.SaveRequest{Key: alice.key, Host: z.host, Epoch: alice.epoch, Version: version, Data: having(9)}
		refused(t, api.Code_FORBIDDEN, errOf(z.Save(t.Context(), save)))
		refused(t, api.Code_FORBIDDEN, errOf(z.Release(t.Context(), &api.ReleaseRequest{Save: save})))
		request := transfer(mint(alice.key, 1))
		request.Saves = []*api.SaveRequest{save}
		refused(t, api.Code_FORBIDDEN, errOf(z.Transfer(t.Context(), request)))
	}
	refused(t, api.Code_CLAIMED, z.move(mint(alice.key, 1)))
	refused(t, api.Code_FORBIDDEN, errOf(z.Claim(t.Context(), &api.ClaimRequest{Host: z.host, Key: z.character(nil)})))
	assert.EqualValues(t, 2, z.gold(alice.key))
}

func TestASingleReleaseWithDataAndAnOldOrZeroVersionIsRefused(t *testing.T) {
	r := newRig(t)
	alice := r.player(nil)
	require.NoError(t, alice.save(having(1)))
	for version, code := range []api.Code{api.Code_INVALID, api.Code_OVERTAKEN} {
		save := &api.SaveRequest{Key: alice.key, Host: r.host, Epoch: alice.epoch, Version: int64(version), Data: having(2)}
		refused(t, code, errOf(r.Release(t.Context(), &api.ReleaseRequest{Save: save})))
	}
	require.NoError(t, alice.logout(having(2)), "the claim has lasted")
}

func TestAReleaseThatNamesNoClaimIsRefusedAlone(t *testing.T) {
	z := newRig(t).zone()
	reply, err := z.try(z.round(api.NewRequest(&api.ReleaseRequest{})))
	require.NoError(t, err)
	require.Equal(t, "save", reply.Answers[0].Refusal.GetField())
}
