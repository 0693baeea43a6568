package client

import (
	"context"

	"connectrpc.com/connect/v2"

	"github.com/nexus/nexus/api"
)

type (
	// SceneEnqueued says that a scene waits for a host to load it.
	SceneEnqueued struct {
		Ticket Ticket
		Scene  *api.Scene
	}
	// SceneDequeued gives this host a scene to load. Follow it with SetReady or UpdateStatus.
	SceneDequeued struct {
		Ticket Ticket
		Scene  *api.Scene
	}
	// SceneChanged shows a scene as a request left it.
	SceneChanged struct {
		Ticket Ticket
		Scene  *api.Scene
	}
	// SceneFound answers a lookup of one scene.
	SceneFound struct {
		Ticket Ticket
		Scene  *api.Scene
	}
	// ScenesListed is one page of scenes.
	ScenesListed struct {
		Ticket Ticket
		Scenes []*api.Scene
		// Next is the After of the next page, or 0 if there is none.
		Next int64
	}
	// ScenesPulsed says that populations are recorded.
	ScenesPulsed struct {
		Ticket  Ticket
		Updated int64
		// Gone are the scenes that are deleted or have failed. Unload them.
		Gone []int64
	}
	// ScenesDeleted says how many scenes a request removed.
	ScenesDeleted struct {
		Ticket Ticket
		Count  int64
	}
)

func (e SceneEnqueued) ticket() Ticket { return e.Ticket }
func (e SceneDequeued) ticket() Ticket { return e.Ticket }
func (e SceneChanged) ticket() Ticket  { return e.Ticket }
func (e SceneFound) ticket() Ticket    { return e.Ticket }
func (e ScenesListed) ticket() Ticket  { return e.Ticket }
func (e ScenesPulsed) ticket() Ticket  { return e.Ticket }
func (e ScenesDeleted) ticket() Ticket { return e.Ticket }

func sceneEnqueued(t Ticket, scene *api.Scene) Event { return SceneEnqueued{t, scene} }
func sceneDequeued(t Ticket, scene *api.Scene) Event { return SceneDequeued{t, scene} }
func sceneChanged(t Ticket, scene *api.Scene) Event  { return SceneChanged{t, scene} }
func sceneFound(t Ticket, scene *api.Scene) Event    { return SceneFound{t, scene} }
func scenesListed(t Ticket, page *api.Scenes) Event  { return ScenesListed{t, page.Scenes, page.Next} }

func scenesPulsed(t Ticket, r *api.PulseScenesResponse) Event {
	return ScenesPulsed{t, r.Updated, r.Gone}
}
func scenesDeleted(t Ticket, r *api.DeletedScenes) Event { return ScenesDeleted{t, r.Count} }

// askScenes calls one method of the directory in the background.
func askScenes[R, A any](s Scenes, method func(api.SceneServiceClient, context.Context, *R) (A, error), request *R, answered func(Ticket, A) Event) Ticket {
	return ask(s.host, sceneCall(method, request), answered)
}

func sceneCall[R, A any](method func(api.SceneServiceClient, context.Context, *R) (A, error), request *R) unary[A] {
	return func(ctx context.Context, c *connect.Client) (A, error) {
		return method(api.NewSceneServiceClient(c), ctx, orEmpty(request))
	}
}
