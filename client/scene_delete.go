package client

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
)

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
