package scenes_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/scenes"
)

const (
	atLimit     = "SCENE_LIMIT max_outstanding"
	hasInstance = "PARTY_HAS_INSTANCE members"
)

func TestAnInstanceIsStoredAsAskedAndStartsPending(t *testing.T) {
	r := newRealm(t)
	request := forParty("crypt 🕯", 9, 1, 1, 2)
	request.Difficulty, request.Private = 3, true
	scene := r.ok(r.EnqueuePartyScene(r.ctx, request))
	require.EqualExportedValues(t, &api.Scene{
		Id: scene.Id, World: world, Name: "crypt 🕯", Type: group, Status: pending,
		Character: 1, Party: 9, Difficulty: 3, Private: true, CreatedAt: scene.CreatedAt,
	}, r.get(scene.Id))
}

func TestEnqueueInsertsWhateverElseExists(t *testing.T) {
	r := newRealm(t)
	require.Equal(t, []int64{r.enqueue("crypt", 1), r.enqueue("crypt", 1)}, r.all())
}

func TestTheLimitCountsOnlyPendingAndLoadingCopies(t *testing.T) {
	r := newRealm(t)
	for status, want := range map[api.SceneStatus]string{pending: atLimit, loading: atLimit, ready: "ok", failed: "ok"} {
		r.force(r.enqueue(status.String(), 0), status)
		require.Equal(t, want, verdict(r.EnqueueSceneUnderLimit(r.ctx, underLimit(status.String(), 1))), status)
	}
}

func TestTheLimitIsPerWorldSceneAndType(t *testing.T) {
	r := newRealm(t)
	r.enqueueElsewhere("plains", 0)
	r.enqueue("hills", 0)
	r.ok(r.EnqueueScene(r.ctx, &api.EnqueueSceneRequest{World: world, Name: "plains", Type: "open"}))
	require.Equal(t, "ok", verdict(r.EnqueueSceneUnderLimit(r.ctx, underLimit("plains", 1))))
}

func TestALimitBelowOneMeansOne(t *testing.T) {
	r := newRealm(t)
	require.Equal(t, "ok", verdict(r.EnqueueSceneUnderLimit(r.ctx, underLimit("plains", -5))))
	require.Equal(t, atLimit, verdict(r.EnqueueSceneUnderLimit(r.ctx, underLimit("plains", 0))))
}

func TestAPendingLoadingOrReadyInstanceOfAnyDungeonBlocksAPartyThatCanSeeIt(t *testing.T) {
	r := newRealm(t)
	for i, status := range statuses {
		member, opener := int64(10+i), int64(20+i)
		held := r.force(r.enqueue("mine", member), status)
		shown := r.partyInstances(0, opener, member)
		if outcome := verdict(r.EnqueuePartyScene(r.ctx, forParty("crypt", 0, opener, opener, member))); status == failed {
			require.Equal(t, "ok", outcome)
			require.Empty(t, shown)
		} else {
			require.Equal(t, hasInstance, outcome, status)
			require.Equal(t, []int64{held}, shown)
		}
	}
}

func TestAPartyKeepsItsInstanceAfterItsOpenerLeaves(t *testing.T) {
	r := newRealm(t)
	held := r.ok(r.EnqueuePartyScene(r.ctx, forParty("crypt", 9, 1, 1))).Id
	require.Equal(t, hasInstance, verdict(r.EnqueuePartyScene(r.ctx, forParty("crypt", 9, 2, 2, 3))))
	require.Equal(t, []int64{held}, r.partyInstances(9, 2, 3))
}

func TestStrangersWithNoPartyMayOpenTheSameDungeon(t *testing.T) {
	r := newRealm(t)
	r.enqueueElsewhere("crypt", 2)
	r.ok(r.EnqueueScene(r.ctx, &api.EnqueueSceneRequest{World: world, Name: "crypt", Type: "housing", Character: 2}))
	r.ok(r.EnqueuePartyScene(r.ctx, forParty("crypt", 0, 1, 1, 0)))
	require.Equal(t, "ok", verdict(r.EnqueuePartyScene(r.ctx, forParty("crypt", 0, 2, 2, 0))))
}

func TestAnEmptyMemberListMakesAPartyEnqueueAPlainOne(t *testing.T) {
	r := newRealm(t)
	r.ok(r.EnqueuePartyScene(r.ctx, forParty("crypt", 9, 1, 1)))
	require.Equal(t, "ok", verdict(r.EnqueuePartyScene(r.ctx, forParty("crypt", 9, 1))))
}

func TestAMemberBlocksAnotherPartyUntilItLeavesTheRoster(t *testing.T) {
	r := newRealm(t)
	first := r.ok(r.EnqueuePartyScene(r.ctx, forParty("crypt", 8, 1, 1, 2))).Id
	require.Equal(t, hasInstance, verdict(r.EnqueuePartyScene(r.ctx, forParty("mine", 9, 3, 2, 3))))
	require.Equal(t, []int64{first}, r.partyInstances(9, 2, 3))

	r.ok(r.LeaveInstance(r.ctx, &api.LeaveInstanceRequest{Scene: first, Character: 2}))
	require.Equal(t, "ok", verdict(r.EnqueuePartyScene(r.ctx, forParty("mine", 9, 3, 2, 3))))
	require.Equal(t, []int64{first}, r.partyInstances(0, 1))
}

func TestALapsedHostsScenesBlockNobodyAndStayFailedIfItReturns(t *testing.T) {
	r := newRealm(t)
	r.steady()
	instance, zone := r.force(r.enqueue("crypt", 1), ready), r.force(r.enqueue("plains", 0), loading)
	r.lapse(r.host)
	second := r.ok(r.EnqueuePartyScene(r.ctx, forParty("crypt", 9, 1, 1))).Id
	r.ok(r.EnqueueSceneUnderLimit(r.ctx, underLimit("plains", 1)))

	r.revive(r.host)
	require.Equal(t, []int64{second}, r.partyInstances(9, 1))
	require.Equal(t, failed, r.get(instance).Status)
	require.Equal(t, failed, r.get(zone).Status)
}

func TestAnOutageDoesNotCostAPartyItsInstance(t *testing.T) {
	r := newRealm(t)
	held := r.force(r.enqueue("crypt", 1), ready)
	r.lapse(r.host)
	straggler := forParty("crypt", 9, 2, 1, 2)
	_, err := r.EnqueuePartyScene(r.ctx, straggler)
	require.ErrorIs(t, err, scenes.ErrSettling)

	r.revive(r.host)
	require.Equal(t, hasInstance, verdict(r.EnqueuePartyScene(r.ctx, straggler)))
	require.Equal(t, []int64{held}, r.partyInstances(9, 1, 2))
}

func TestAnEndedHostsScenesAreReplacedWithoutWaiting(t *testing.T) {
	r := newRealm(t)
	instance := r.force(r.enqueue("crypt", 1), ready)
	r.force(r.enqueue("plains", 0), loading)
	require.NoError(t, r.hosts.End(r.ctx, r.host))
	r.host = r.register("")
	silent := r.force(r.enqueue("plains", 0), loading)
	r.lapse(r.host)

	r.ok(r.EnqueuePartyScene(r.ctx, forParty("crypt", 9, 1, 1)))
	require.Equal(t, failed, r.get(instance).Status)
	r.ok(r.EnqueueSceneUnderLimit(r.ctx, underLimit("plains", 2)))
	require.Equal(t, loading, r.get(silent).Status, "its host may only have been cut off")
	_, err := r.EnqueueSceneUnderLimit(r.ctx, underLimit("plains", 2))
	require.ErrorIs(t, err, scenes.ErrSettling)
}

func TestAResentEnqueueOrDequeueGetsItsFirstAnswer(t *testing.T) {
	r := newRealm(t)
	plain := &api.EnqueueSceneRequest{Operation: operation(), World: world, Name: "hills", Type: group}
	limited, party := underLimit("plains", 1), forParty("crypt", 9, 1, 1)
	dequeue := &api.DequeueSceneRequest{Operation: operation(), Host: r.host}
	for _, send := range []func() (*api.Scene, error){
		func() (*api.Scene, error) { return r.EnqueueScene(r.ctx, plain) },
		func() (*api.Scene, error) { return r.EnqueueSceneUnderLimit(r.ctx, limited) },
		func() (*api.Scene, error) { return r.EnqueuePartyScene(r.ctx, party) },
		func() (*api.Scene, error) { return r.DequeueScene(r.ctx, dequeue) },
	} {
		require.EqualExportedValues(t, r.ok(send()), r.ok(send()))
	}
	require.Len(t, r.all(), 3)
	require.Equal(t, "plains", r.dequeue().Name)
}

func TestALateCopyOfAnEmptyDequeueStrandsNoScene(t *testing.T) {
	r := newRealm(t)
	dequeue := &api.DequeueSceneRequest{Operation: operation(), Host: r.host}
	require.Equal(t, nonePending, verdict(r.DequeueScene(r.ctx, dequeue)))
	scene := r.enqueue("plains", 0)
	require.Equal(t, nonePending, verdict(r.DequeueScene(r.ctx, dequeue)))
	require.Equal(t, pending, r.get(scene).Status)
}
