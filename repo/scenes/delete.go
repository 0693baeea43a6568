package scenes

import (
	"context"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// DeleteScene removes a scene. One that is already gone succeeds, with a count of 0.
func (d *Directory) DeleteScene(ctx context.Context, r *api.DeleteSceneRequest) (*api.DeletedScenes, error) {
	return transact(ctx, d, deleting(`id = ?`, r.Scene))
}

// DeleteHostScenes removes every scene that a host dequeued.
func (d *Directory) DeleteHostScenes(ctx context.Context, r *api.DeleteHostScenesRequest) (*api.DeletedScenes, error) {
	if err := check(atLeast("host", r.Host, 1)); err != nil {
		return nil, err
	}
	return once(ctx, d, r, deleting(`host_id = ?`, r.Host))
}

// DeleteWorldScenes removes every scene of a world.
func (d *Directory) DeleteWorldScenes(ctx context.Context, r *api.DeleteWorldScenesRequest) (*api.DeletedScenes, error) {
	if err := check(api.CheckLabel("world", r.World)); err != nil {
		return nil, err
	}
	return once(ctx, d, r, deleting(`world = ?`, r.World))
}

func deleting(condition string, value any) func(repo.Tx) (*api.DeletedScenes, error) {
	return func(tx repo.Tx) (*api.DeletedScenes, error) {
		result := tx.Delete(&realm.Scene{}, condition, value)
		return &api.DeletedScenes{Count: result.RowsAffected}, result.Error
	}
}
