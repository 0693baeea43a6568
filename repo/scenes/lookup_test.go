package scenes_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/scenes"
)

func (r *testRealm) partyInstances(party int64, members ...int64) []int64 {
	return r.ids(r.ListPartyInstances(r.ctx, &api.ListPartyInstancesRequest{World: world, Type: group, Party: party, Members: members}))
}

func (r *testRealm) characterInstance(name string, character int64) (*api.Scene, error) {
	return r.GetCharacterInstance(r.ctx, &api.GetCharacterInstanceRequest{World: world, Name: name, Type: group, Character: character})
}

func (r *testRealm) available(name string) []int64 {
	return r.ids(r.ListAvailableScenes(r.ctx, &api.ListAvailableScenesRequest{World: world, Name: name, Capacity: 5}))
}

func (r *testRealm) joinable(name string, limit int32) []int64 {
	return r.ids(r.ListJoinableInstances(r.ctx, &api.ListJoinableInstancesRequest{World: world, Name: name, Type: group, Capacity: 5, Limit: limit}))
}

// oneOfEach makes a pending, a loading, a ready and a failed scene.
func (r *testRealm) oneOfEach(name string, character int64) (ids []int64) {
	for _, status := range statuses {
		ids = append(ids, r.force(r.enqueue(name, character), status))
	}
	return ids
}

func TestAWorldsScenesComeInPagesInEveryStatus(t *testing.T) {
	r := newRealm(t)
	r.enqueueElsewhere("plains", 0)
	ids := r.oneOfEach("plains", 0)
	first, err := r.ListScenes(r.ctx, &api.ListScenesRequest{World: world, Limit: 2})
	require.Equal(t, ids[:2], r.ids(first, err))
	last, err := r.ListScenes(r.ctx, &api.ListScenesRequest{World: world, Limit: 2, After: first.Next})
	require.Equal(t, ids[2:], r.ids(last, err))
	require.Zero(t, last.Next)
}

func TestAvailableScenesAreReadyAndBelowCapacity(t *testing.T) {
	r := newRealm(t)
	r.force(r.enqueueElsewhere("plains", 0), ready)
	open := r.oneOfEach("plains", 0)[2]
	r.ok(r.PulseScene(r.ctx, &api.ScenePulse{Scene: open, Population: 4}))
	require.Equal(t, []int64{open}, r.available("plains"))
	require.Empty(t, r.available("hills"))
	r.ok(r.PulseScene(r.ctx, &api.ScenePulse{Scene: open, Population: 5}))
	require.Empty(t, r.available("plains"))
}

func TestACharactersInstanceIsItsNewestOfThatWorldAndSceneThatHasNotFailed(t *testing.T) {
	r := newRealm(t)
	newestLive := r.oneOfEach("crypt", 1)[2]
	r.enqueue("mine", 1)
	r.enqueueElsewhere("crypt", 1)
	r.enqueue("crypt", 2)
	require.Equal(t, newestLive, r.ok(r.characterInstance("crypt", 1)).Id)
	require.Equal(t, "NOT_FOUND character", verdict(r.characterInstance("mine", 2)))
}

func TestAPartysInstancesComeNewestFirstIgnoringDuplicateAndNonPositiveIDs(t *testing.T) {
	r := newRealm(t)
	r.enqueue("plains", 0)
	older, newer := r.enqueue("crypt", 1), r.enqueue("mine", 2)
	require.Equal(t, []int64{newer, older}, r.partyInstances(0, 1, 2, 2, 0, -3))
	require.Empty(t, r.partyInstances(0))
}

func TestJoinableInstancesIncludeUnreadyOnesOldestFirst(t *testing.T) {
	r := newRealm(t)
	ids := r.oneOfEach("crypt", 1)
	require.Equal(t, ids[:3], r.joinable("crypt", 0))
}

func TestJoinableInstancesOmitPrivateFullAndOtherOnes(t *testing.T) {
	r := newRealm(t)
	for _, change := range []string{"private = true", "population = 5", "difficulty = 1", "name = 'mine'", "type = 'raid'", "world = 'elsewhere'"} {
		r.exec(`UPDATE realm.scenes SET `+change+` WHERE id = ?`, r.enqueue("crypt", 1))
	}
	open := r.enqueue("crypt", 1)
	require.Equal(t, []int64{open}, r.joinable("crypt", 0))
}

func TestJoinableInstancesAre32ByDefaultAndClampedTo1Through128(t *testing.T) {
	r := newRealm(t)
	r.fill("crypt", 200)
	for limit, want := range map[int32]int{0: 32, -1: 1, 7: 7, 129: 128} {
		require.Len(t, r.joinable("crypt", limit), want)
	}
}

func TestOnlyItsPartyOrItsUngroupedOpenerSetsAnInstancesPrivacy(t *testing.T) {
	r := newRealm(t)
	grouped, solo, zone := r.ok(r.EnqueuePartyScene(r.ctx, forParty("crypt", 9, 1, 1))).Id, r.enqueue("crypt", 2), r.enqueue("plains", 0)
	hide := func(scene, party, character int64) string {
		return verdict(r.SetScenePrivacy(r.ctx, &api.SetScenePrivacyRequest{Scene: scene, Party: party, Character: character, Private: true}))
	}
	require.Equal(t, "NOT_YOURS party", hide(grouped, 8, 1))
	require.Equal(t, "NOT_YOURS party", hide(grouped, 0, 1), "the opener has left the party")
	require.Equal(t, "NOT_YOURS character", hide(solo, 0, 1))
	require.Equal(t, "NOT_YOURS character", hide(zone, 0, 0))
	require.Len(t, r.joinable("crypt", 0), 2)

	require.Equal(t, "ok", hide(grouped, 9, 5))
	require.Equal(t, "ok", hide(solo, 0, 2))
	require.Empty(t, r.joinable("crypt", 0))
	r.ok(r.SetScenePrivacy(r.ctx, &api.SetScenePrivacyRequest{Scene: solo, Character: 2}))
	require.Equal(t, []int64{solo}, r.joinable("crypt", 0))
}

func TestNoLookupRoutesToALapsedOrEndedHost(t *testing.T) {
	r := newRealm(t)
	scene := r.force(r.enqueue("crypt", 1), ready)
	requireHidden := func() {
		require.Empty(t, r.available("crypt"))
		require.Empty(t, r.joinable("crypt", 0))
		require.Empty(t, r.partyInstances(0, 1))
		require.Equal(t, "NOT_FOUND character", verdict(r.characterInstance("crypt", 1)))
		require.True(t, r.get(scene).HostLapsed)
		require.Empty(t, r.get(scene).Address)
	}
	r.lapse(r.host)
	requireHidden()
	r.revive(r.host)
	require.Equal(t, []int64{scene}, r.available("crypt"), "a lapse alone loses nothing")
	require.NoError(t, r.hosts.End(r.ctx, r.host))
	requireHidden()
}

func TestAReplacementOnTheSamePortInheritsNeitherScenesNorTheirIDs(t *testing.T) {
	r := newRealm(t)
	r.enqueue("plains", 0)
	dead := r.ok(r.setReady(r.dequeue()))
	r.lapse(r.host)
	r.host = r.register(dead.Address)
	require.Empty(t, r.available("plains"))

	r.count(r.DeleteScene(r.ctx, &api.DeleteSceneRequest{Scene: dead.Id}))
	r.enqueue("plains", 0)
	fresh := r.ok(r.setReady(r.dequeue()))
	require.Greater(t, fresh.Id, dead.Id)
	require.Equal(t, []int64{fresh.Id}, r.available("plains"))
}

func TestAnOperatorPagesThroughScenesNewestFirstByWorldAndPrefix(t *testing.T) {
	r := newRealm(t)
	older, newer := r.enqueue("Crypt", 0), r.force(r.enqueue("crypt of 100%", 0), ready)
	r.enqueue("meadow", 0)
	r.enqueueElsewhere("crypt", 0)
	request := page.Request{Prefix: "CRY", Limit: 1}
	for _, want := range []int64{newer, older} {
		found, err := scenes.Search(r.ctx, r.db, world, request)
		require.NoError(t, err)
		require.EqualExportedValues(t, []*api.Scene{r.get(want)}, found.Rows)
		request.Cursor = found.Next
	}
	require.Empty(t, request.Cursor)
}
