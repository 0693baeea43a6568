package client

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
)

// Scenes is the directory of who hosts which zone or dungeon. Its requests run in no order among
// themselves, so wait for one's event before making another that depends on it. Request messages
// are copied, and need no operation.
type Scenes struct{ host *Host }

// Scenes returns the scene directory.
func (h *Host) Scenes() Scenes { return Scenes{h} }

// Enqueue asks for a scene to be loaded, for a character or for 0. The answer is [SceneEnqueued].
func (s Scenes) Enqueue(world, name, sceneType string, character int64) Ticket {
	request := &api.EnqueueSceneRequest{Operation: newOperationID(), World: world, Name: name, Type: sceneType, Character: character}
	return askScenes(s, api.SceneServiceClient.EnqueueScene, request, sceneEnqueued)
}

// EnqueueUnderLimit is Enqueue, refused with SCENE_LIMIT while this many loads of the scene are under way.
func (s Scenes) EnqueueUnderLimit(world, name, sceneType string, limit int32) Ticket {
	request := &api.EnqueueSceneUnderLimitRequest{Operation: newOperationID(), World: world, Name: name, Type: sceneType, MaxOutstanding: limit}
	return askScenes(s, api.SceneServiceClient.EnqueueSceneUnderLimit, request, sceneEnqueued)
}

// EnqueueForParty is Enqueue, refused with PARTY_HAS_INSTANCE while PartyInstances would show any.
func (s Scenes) EnqueueForParty(request *api.EnqueuePartySceneRequest) Ticket {
	request = orEmpty(request.CloneVT())
	request.Operation = newOperationID()
	return askScenes(s, api.SceneServiceClient.EnqueuePartyScene, request, sceneEnqueued)
}

// Dequeue takes the oldest pending scene of a world, or of any if it is "". The answer is
// [SceneDequeued], or a refusal with NO_PENDING_SCENE.
func (s Scenes) Dequeue(world string) Ticket {
	request := &api.DequeueSceneRequest{Operation: newOperationID(), Host: s.host.id, World: world}
	peek := sceneCall(api.SceneServiceClient.PeekScene, &api.PeekSceneRequest{Host: request.Host, World: world})
	return askInSteps(s.host, s.host.network.callSlots, func() (*api.Scene, error) {
		// A dequeue leaves a receipt even if it finds nothing, as most polls do.
		if _, err := retry(s.host.network, peek); err != nil {
			return nil, err
		}
		return retry(s.host.network, sceneCall(api.SceneServiceClient.DequeueScene, request))
	}, sceneDequeued)
}

// SetReady opens a scene that this host dequeued. The answer is [SceneChanged].
func (s Scenes) SetReady(scene *api.Scene, handle int64) Ticket {
	request := &api.SetSceneReadyRequest{Scene: scene.GetId(), Host: s.host.id, World: scene.GetWorld(), Name: scene.GetName(), Handle: handle}
	return askScenes(s, api.SceneServiceClient.SetSceneReady, request, sceneChanged)
}

// UpdateStatus fails a scene, or puts a loading one back in the queue. The answer is [SceneChanged].
func (s Scenes) UpdateStatus(scene int64, status api.SceneStatus) Ticket {
	request := &api.UpdateSceneStatusRequest{Operation: newOperationID(), Scene: scene, Status: status}
	return askScenes(s, api.SceneServiceClient.UpdateSceneStatus, request, sceneChanged)
}

// SetPrivacy hides an instance from Joinable, or offers it. The answer is [SceneChanged].
func (s Scenes) SetPrivacy(request *api.SetScenePrivacyRequest) Ticket {
	return askScenes(s, api.SceneServiceClient.SetScenePrivacy, request.CloneVT(), sceneChanged)
}

// Leave takes a character off an instance's roster. The answer is [SceneChanged].
func (s Scenes) Leave(scene, character int64) Ticket {
	return askScenes(s, api.SceneServiceClient.LeaveInstance, &api.LeaveInstanceRequest{Scene: scene, Character: character}, sceneChanged)
}

// Pulse reports one scene's population. The answer is [SceneChanged].
func (s Scenes) Pulse(scene int64, population int32) Ticket {
	return askScenes(s, api.SceneServiceClient.PulseScene, &api.ScenePulse{Scene: scene, Population: population}, sceneChanged)
}

// PulseAll reports populations by scene id. The answer is [ScenesPulsed].
func (s Scenes) PulseAll(populations map[int64]int32) Ticket {
	request := &api.PulseScenesRequest{}
	for scene, population := range populations {
		request.Pulses = append(request.Pulses, &api.ScenePulse{Scene: scene, Population: population})
	}
	return askScenes(s, api.SceneServiceClient.PulseScenes, request, scenesPulsed)
}

// Get asks for a scene in any status. The answer is [SceneFound].
func (s Scenes) Get(scene int64) Ticket {
	return askScenes(s, api.SceneServiceClient.GetScene, &api.GetSceneRequest{Scene: scene}, sceneFound)
}

// List asks for a page of a world's scenes, in any status. The answer is [ScenesListed].
func (s Scenes) List(request *api.ListScenesRequest) Ticket {
	return askScenes(s, api.SceneServiceClient.ListScenes, request.CloneVT(), scenesListed)
}

// Available asks for the ready copies of a scene that have room. The answer is [ScenesListed].
func (s Scenes) Available(request *api.ListAvailableScenesRequest) Ticket {
	return askScenes(s, api.SceneServiceClient.ListAvailableScenes, request.CloneVT(), scenesListed)
}

// CharacterInstance asks for the newest instance of a scene that a character opened. The answer is [SceneFound].
func (s Scenes) CharacterInstance(request *api.GetCharacterInstanceRequest) Ticket {
	return askScenes(s, api.SceneServiceClient.GetCharacterInstance, request.CloneVT(), sceneFound)
}

// PartyInstances asks for the instances of a party or of any of its members. The answer is [ScenesListed].
func (s Scenes) PartyInstances(request *api.ListPartyInstancesRequest) Ticket {
	return askScenes(s, api.SceneServiceClient.ListPartyInstances, request.CloneVT(), scenesListed)
}

// Joinable asks for the public instances of a dungeon that have room. The answer is [ScenesListed].
func (s Scenes) Joinable(request *api.ListJoinableInstancesRequest) Ticket {
	return askScenes(s, api.SceneServiceClient.ListJoinableInstances, request.CloneVT(), scenesListed)
}

// Delete removes a scene, if it is not already gone. The answer is [ScenesDeleted].
func (s Scenes) Delete(scene int64) Ticket {
	return askScenes(s, api.SceneServiceClient.DeleteScene, &api.DeleteSceneRequest{Scene: scene}, scenesDeleted)
}

// DeleteOfHost removes every scene that a host dequeued. The answer is [ScenesDeleted].
func (s Scenes) DeleteOfHost(host int64) Ticket {
	request := &api.DeleteHostScenesRequest{Operation: newOperationID(), Host: host}
	return askScenes(s, api.SceneServiceClient.DeleteHostScenes, request, scenesDeleted)
}

// DeleteOfWorld removes every scene of a world. The answer is [ScenesDeleted].
func (s Scenes) DeleteOfWorld(world string) Ticket {
	request := &api.DeleteWorldScenesRequest{Operation: newOperationID(), World: world}
	return askScenes(s, api.SceneServiceClient.DeleteWorldScenes, request, scenesDeleted)
}

// ReapLapsed removes scenes whose host has ended or lapsed, as nexus also does by itself.
// The answer is [ScenesDeleted].
func (s Scenes) ReapLapsed(world string, olderThan time.Duration, limit int32) Ticket {
	request := &api.ReapScenesRequest{World: world, OlderThan: durationpb.New(olderThan), Limit: limit}
	return askScenes(s, api.SceneServiceClient.ReapLapsedScenes, request, scenesDeleted)
}

// ReapUnready removes old scenes that are not ready, as nexus also does by itself.
// The answer is [ScenesDeleted].
func (s Scenes) ReapUnready(world string, olderThan time.Duration, limit int32) Ticket {
	request := &api.ReapScenesRequest{World: world, OlderThan: durationpb.New(olderThan), Limit: limit}
	return askScenes(s, api.SceneServiceClient.ReapUnreadyScenes, request, scenesDeleted)
}
