package scenes_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

const nonePending = "NO_PENDING_SCENE "

func TestDequeueMarksTheOldestPendingSceneAsLoading(t *testing.T) {
	r := newRealm(t)
	oldest, second, third := r.enqueueElsewhere("hills", 0), r.enqueueElsewhere("hills", 0), r.enqueue("plains", 0)
	scene := r.dequeue()
	require.Equal(t, []any{oldest, loading, r.host, ""}, []any{scene.Id, scene.Status, scene.Host, scene.Address})
	require.Equal(t, third, r.ok(r.DequeueScene(r.ctx, &api.DequeueSceneRequest{Host: r.host, World: world})).Id)
	require.Equal(t, second, r.dequeue().Id)
	require.Equal(t, nonePending, verdict(r.DequeueScene(r.ctx, &api.DequeueSceneRequest{Host: r.host})))
}

func TestAPeekShowsWhatADequeueWouldTake(t *testing.T) {
	r := newRealm(t)
	peek := &api.PeekSceneRequest{Host: r.host, World: world}
	r.enqueueElsewhere("hills", 0)
	require.Equal(t, nonePending, verdict(r.PeekScene(r.ctx, peek)))
	oldest, _ := r.enqueue("plains", 0), r.enqueue("plains", 0)
	require.Equal(t, oldest, r.ok(r.PeekScene(r.ctx, peek)).Id)
	require.Equal(t, pending, r.get(oldest).Status)
}

func TestOnlyALiveHostDequeues(t *testing.T) {
	r := newRealm(t)
	r.enqueue("plains", 0)
	request := &api.DequeueSceneRequest{Host: r.host}
	r.lapse(r.host)
	require.Equal(t, "NO_PENDING_SCENE host", verdict(r.DequeueScene(r.ctx, request)))
	require.NoError(t, r.hosts.End(r.ctx, r.host))
	require.Equal(t, "HOST_ENDED host", verdict(r.DequeueScene(r.ctx, request)))
}

func TestSetReadyChangesOnlyTheSceneWithThatID(t *testing.T) {
	r := newRealm(t)
	r.enqueue("crypt", 1)
	r.enqueue("crypt", 2)
	first, second := r.dequeue(), r.dequeue()
	second.Handle = -7
	scene := r.ok(r.setReady(second))
	require.Equal(t, []any{int64(2), ready, int64(-7), "zone-1:7777"}, []any{scene.Character, scene.Status, scene.Handle, scene.Address})
	require.Equal(t, loading, r.get(first.Id).Status)
}

func TestSetReadyNeedsALoadingSceneOrTheSameHostAndHandleAgain(t *testing.T) {
	r := newRealm(t)
	id := r.enqueue("crypt", 0)
	for status, want := range map[api.SceneStatus]string{pending: "WRONG_STATUS scene", loading: "ok", ready: "ok", failed: "WRONG_STATUS scene"} {
		require.Equal(t, want, verdict(r.setReady(r.get(r.force(id, status)))), status)
	}
	for want, spoil := range map[string]func(*api.Scene){
		"WRONG_STATUS scene": func(scene *api.Scene) { scene.Handle++ },
		"NOT_YOURS host":     func(scene *api.Scene) { scene.Host-- },
		"INVALID name":       func(scene *api.Scene) { scene.Name = "mine" },
		"INVALID world":      func(scene *api.Scene) { scene.World = "elsewhere" },
	} {
		scene := r.get(r.force(id, ready))
		spoil(scene)
		require.Equal(t, want, verdict(r.setReady(scene)))
	}
}

func TestAnySceneMayFailALoadingOneMayGoBackAndNothingElseChangesStatus(t *testing.T) {
	r := newRealm(t)
	id := r.enqueue("crypt", 0)
	for _, from := range statuses {
		for _, to := range statuses {
			outcome := verdict(r.UpdateSceneStatus(r.ctx, &api.UpdateSceneStatusRequest{Scene: r.force(id, from), Status: to}))
			want, after := "WRONG_STATUS", from
			if to == from || to == failed || from == loading && to == pending {
				want, after = "ok", to
			}
			require.Equal(t, want, strings.Fields(outcome)[0], "%s to %s", from, to)
			require.Equal(t, after, r.get(id).Status)
			require.Equal(t, from == pending || after == pending, r.get(id).Host == 0)
		}
	}
}

func TestAnUnknownSceneIsNotFound(t *testing.T) {
	r := newRealm(t)
	for _, outcome := range []string{
		verdict(r.GetScene(r.ctx, &api.GetSceneRequest{Scene: 5})),
		verdict(r.setReady(&api.Scene{Id: 5})),
		verdict(r.UpdateSceneStatus(r.ctx, &api.UpdateSceneStatusRequest{Scene: 5, Status: failed})),
		verdict(r.PulseScene(r.ctx, &api.ScenePulse{Scene: 5})),
		verdict(r.SetScenePrivacy(r.ctx, &api.SetScenePrivacyRequest{Scene: 5})),
		verdict(r.LeaveInstance(r.ctx, &api.LeaveInstanceRequest{Scene: 5, Character: 1})),
	} {
		require.Equal(t, "NOT_FOUND scene", outcome)
	}
}

func TestBadArgumentsAreRefusedByName(t *testing.T) {
	r := newRealm(t)
	for want, outcome := range map[string]string{
		"INVALID world":      verdict(r.DeleteWorldScenes(r.ctx, &api.DeleteWorldScenesRequest{})),
		"INVALID host":       verdict(r.DeleteHostScenes(r.ctx, &api.DeleteHostScenesRequest{})),
		"INVALID name":       verdict(r.EnqueueSceneUnderLimit(r.ctx, underLimit("a\x00b", 1))),
		"TOO_LARGE name":     verdict(r.EnqueueSceneUnderLimit(r.ctx, underLimit(strings.Repeat("a", 129), 1))),
		"INVALID type":       verdict(r.EnqueueScene(r.ctx, &api.EnqueueSceneRequest{World: world, Name: "crypt", Type: "\xff"})),
		"INVALID operation":  verdict(r.DequeueScene(r.ctx, &api.DequeueSceneRequest{Operation: "first", Host: r.host})),
		"INVALID character":  verdict(r.EnqueuePartyScene(r.ctx, forParty("crypt", 9, 0, 1))),
		"INVALID party":      verdict(r.EnqueuePartyScene(r.ctx, forParty("crypt", -9, 1, 1))),
		"TOO_LARGE members":  verdict(r.EnqueuePartyScene(r.ctx, forParty("crypt", 9, 1, make([]int64, api.MaxPartySize+1)...))),
		"INVALID status":     verdict(r.UpdateSceneStatus(r.ctx, &api.UpdateSceneStatusRequest{Scene: 1, Status: 9})),
		"INVALID capacity":   verdict(r.ListAvailableScenes(r.ctx, &api.ListAvailableScenesRequest{World: world, Name: "plains"})),
		"INVALID older_than": verdict(r.ReapUnreadyScenes(r.ctx, &api.ReapScenesRequest{World: world})),
		"INVALID population": verdict(r.PulseScene(r.ctx, &api.ScenePulse{Scene: 1, Population: -1})),

		"INVALID pulses[1].population": verdict(r.PulseScenes(r.ctx, &api.PulseScenesRequest{Pulses: []*api.ScenePulse{{}, {Population: -1}}})),
	} {
		require.Equal(t, want, outcome)
	}
	require.Empty(t, r.all())
}
