package scenes

import (
	"context"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// SetSceneReady opens a loading scene to players. Repeating it with the same handle succeeds.
func (d *Directory) SetSceneReady(ctx context.Context, r *api.SetSceneReadyRequest) (*api.Scene, error) {
	return transact(ctx, d, func(tx repo.Tx) (*api.Scene, error) {
		scene, err := lock(tx, r.Scene)
		if err != nil {
			return nil, err
		}
		repeated := scene.Status == api.SceneStatus_READY && scene.Handle == r.Handle
		switch {
		case scene.World != r.World:
			return nil, api.Refuse(api.Code_INVALID, "world", "scene %d belongs to the world %q", scene.Id, scene.World)
		case scene.Name != r.Name:
			return nil, api.Refuse(api.Code_INVALID, "name", "scene %d is a copy of %q", scene.Id, scene.Name)
		case scene.Status != api.SceneStatus_LOADING && !repeated:
			return nil, wrongStatus(scene, api.SceneStatus_LOADING)
		case scene.Host != r.Host:
			return nil, api.Refuse(api.Code_NOT_YOURS, "host", "scene %d was dequeued by host %d", scene.Id, scene.Host)
		}
		return update(tx, scene.Id, map[string]any{"status": realm.SceneReady, "handle": r.Handle})
	})
}

// UpdateSceneStatus fails a scene for good, or puts a loading one back in the queue.
// Setting the status that a scene already has succeeds.
func (d *Directory) UpdateSceneStatus(ctx context.Context, r *api.UpdateSceneStatusRequest) (*api.Scene, error) {
	if r.Status < api.SceneStatus_PENDING || r.Status > api.SceneStatus_FAILED {
		return nil, api.Refuse(api.Code_INVALID, "status", "%s is not a status", r.Status)
	}
	return once(ctx, d, r, func(tx repo.Tx) (*api.Scene, error) {
		scene, err := lock(tx, r.Scene)
		switch {
		case err != nil || scene.Status == r.Status:
			return scene, err
		case r.Status == api.SceneStatus_FAILED:
			return update(tx, scene.Id, map[string]any{"status": realm.SceneFailed})
		case r.Status != api.SceneStatus_PENDING:
			return nil, api.Refuse(api.Code_WRONG_STATUS, "status", "only DequeueScene makes a scene LOADING, and only SetSceneReady makes it READY")
		case scene.Status != api.SceneStatus_LOADING:
			return nil, wrongStatus(scene, api.SceneStatus_LOADING)
		}
		return update(tx, scene.Id, map[string]any{"status": realm.ScenePending, "host_id": 0})
	})
}

func wrongStatus(scene *api.Scene, wanted api.SceneStatus) error {
	return api.Refuse(api.Code_WRONG_STATUS, "scene", "scene %d is %s, not %s", scene.Id, scene.Status, wanted)
}

// lock returns a scene that stays as it is until the transaction ends.
func lock(tx repo.Tx, id int64) (*api.Scene, error) {
	if err := tx.Exec(`SELECT FROM realm.scenes WHERE id = ? FOR NO KEY UPDATE`, id).Error; err != nil {
		return nil, err
	}
	return get(tx.DB, id)
}

// update takes a map because GORM would skip a struct's zero values.
func update(tx repo.Tx, id int64, columns map[string]any) (*api.Scene, error) {
	if err := tx.Model(&realm.Scene{}).Where(`id = ?`, id).Updates(columns).Error; err != nil {
		return nil, err
	}
	return get(tx.DB, id)
}
