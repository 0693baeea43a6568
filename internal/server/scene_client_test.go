package server_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func sceneHost(t *testing.T) *client.Host {
	t.Parallel()
	return sceneHostOn(t, servertest.Start(t))
}

func sceneHostOn(t *testing.T, node *servertest.Node) *client.Host {
	host, err := client.Connect(t.Context(), client.Options{Addrs: []string{node.Addr}, Key: node.Key, Name: "east", Address: "east:7777"})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, host.Close(lasting(t))) })
	return host
}

// sceneAnswer waits for the next event, which must be an E that carries the ticket.
func sceneAnswer[E client.Event](t *testing.T, host *client.Host, ticket client.Ticket) E {
	t.Helper()
	for {
		for event := range host.Poll() {
			require.IsType(t, *new(E), event, "%+v", event)
			require.True(t, ticket == reflect.ValueOf(event).FieldByName("Ticket").Interface())
			return event.(E)
		}
		select {
		case <-host.Ready():
		case <-time.After(time.Minute):
			require.FailNow(t, "no answer came")
		}
	}
}

func TestAnInstanceIsOpenedFoundAndClosedThroughPoll(t *testing.T) {
	host := sceneHost(t)
	scenes := host.Scenes()
	changed := func(ticket client.Ticket) *api.Scene { return sceneAnswer[client.SceneChanged](t, host, ticket).Scene }
	listed := func(ticket client.Ticket) []*api.Scene {
		return sceneAnswer[client.ScenesListed](t, host, ticket).Scenes
	}

	request := &api.EnqueuePartySceneRequest{World: "aldmere", Name: "crypt", Type: "group", Character: 1, Party: 9, Members: []int64{1, 2}}
	ticket := scenes.EnqueueForParty(request)
	request.Name, request.Members[1] = "mine", 3 // the request was copied
	id := sceneAnswer[client.SceneEnqueued](t, host, ticket).Scene.Id
	require.Equal(t, api.Code_PARTY_HAS_INSTANCE, sceneAnswer[client.Refused](t, host, scenes.EnqueueForParty(request)).Refusal.Code)

	sceneAnswer[client.SceneDequeued](t, host, scenes.Dequeue(""))
	require.Zero(t, changed(scenes.UpdateStatus(id, api.SceneStatus_PENDING)).Host)
	loading := sceneAnswer[client.SceneDequeued](t, host, scenes.Dequeue("aldmere")).Scene
	require.Equal(t, "east:7777", changed(scenes.SetReady(loading, 7)).Address)
	require.EqualValues(t, 1, changed(scenes.Pulse(id, 1)).Population)
	require.Equal(t, []int64{404}, sceneAnswer[client.ScenesPulsed](t, host, scenes.PulseAll(map[int64]int32{id: 2, 404: 0})).Gone)
	require.EqualValues(t, 2, sceneAnswer[client.SceneFound](t, host, scenes.Get(id)).Scene.Population)

	opened := &api.GetCharacterInstanceRequest{World: "aldmere", Name: "crypt", Type: "group", Character: 1}
	require.Equal(t, id, sceneAnswer[client.SceneFound](t, host, scenes.CharacterInstance(opened)).Scene.Id)
	require.Len(t, listed(scenes.Available(&api.ListAvailableScenesRequest{World: "aldmere", Name: "crypt", Capacity: 5})), 1)
	joinable := &api.ListJoinableInstancesRequest{World: "aldmere", Name: "crypt", Type: "group", Capacity: 5}
	require.Len(t, listed(scenes.Joinable(joinable)), 1)
	changed(scenes.SetPrivacy(&api.SetScenePrivacyRequest{Scene: id, Party: 9, Private: true}))
	require.Empty(t, listed(scenes.Joinable(joinable)))
	member := &api.ListPartyInstancesRequest{World: "aldmere", Type: "group", Members: []int64{2}}
	require.Len(t, listed(scenes.PartyInstances(member)), 1)
	changed(scenes.Leave(id, 2))
	require.Empty(t, listed(scenes.PartyInstances(member)))

	require.EqualValues(t, 1, sceneAnswer[client.ScenesDeleted](t, host, scenes.Delete(id)).Count)
	require.Empty(t, listed(scenes.List(nil)))
}

func TestScenesAreRemovedInBulkThroughPoll(t *testing.T) {
	host := sceneHost(t)
	scenes := host.Scenes()
	deleted := func(ticket client.Ticket) int { return int(sceneAnswer[client.ScenesDeleted](t, host, ticket).Count) }
	for range 6 {
		sceneAnswer[client.SceneEnqueued](t, host, scenes.EnqueueUnderLimit("aldmere", "meadow", "open", 6))
	}
	require.Equal(t, api.Code_SCENE_LIMIT, sceneAnswer[client.Refused](t, host, scenes.EnqueueUnderLimit("aldmere", "meadow", "open", 6)).Refusal.Code)
	sceneAnswer[client.SceneDequeued](t, host, scenes.Dequeue("aldmere"))

	require.Equal(t, 0, deleted(scenes.ReapLapsed("aldmere", 0, 0)))
	require.Equal(t, 1, deleted(scenes.DeleteOfHost(host.ID())))
	require.Equal(t, 2, deleted(scenes.ReapUnready("aldmere", 0, 2)))
	require.Equal(t, 3, deleted(scenes.DeleteOfWorld("aldmere")))
}

func TestASceneRequestThatCanNeverWorkIsRefusedAndNotRetried(t *testing.T) {
	host := sceneHost(t)
	scenes := host.Scenes()
	refusal := func(ticket client.Ticket) api.Code { return sceneAnswer[client.Refused](t, host, ticket).Refusal.Code }
	require.Equal(t, api.Code_INVALID, refusal(scenes.Enqueue("aldmere", "\xff", "open", 0)))
	require.Equal(t, api.Code_TOO_LARGE, refusal(scenes.Enqueue("aldmere", strings.Repeat("a", api.MaxFrameSize), "open", 0)))
	require.Equal(t, api.Code_INVALID, refusal(scenes.EnqueueForParty(nil)))
	require.Equal(t, api.Code_NOT_FOUND, refusal(scenes.SetReady(nil, 0)))
}

func TestPollingAnEmptySceneQueueLeavesNoReceipt(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	host := sceneHostOn(t, node)
	require.Equal(t, api.Code_NO_PENDING_SCENE, sceneAnswer[client.Refused](t, host, host.Scenes().Dequeue("")).Refusal.Code)
	var receipts int64
	require.NoError(t, node.DB.Gorm(t.Context()).Table("realm.receipts").Count(&receipts).Error)
	require.Zero(t, receipts)
}
