package client

import "github.com/nexus/nexus/api"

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
