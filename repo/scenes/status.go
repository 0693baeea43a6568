package scenes

import (
	"context"

	"gorm.io/gorm/clause"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// DequeueScene gives the oldest pending scene to a host to load. The scene records the host at once,
// so that it goes with that host if the load never ends.
func (d *Directory) DequeueScene(ctx context.Context, r *api.DequeueSceneRequest) (*api.Scene, error) {
	if err := check(atLeast("host", r.Host, 1), optionalWorld(r.World)); err != nil {
		return nil, err
	}
	return once(ctx, d, r, func(tx repo.Tx) (*api.Scene, error) {
		if err := requireAlive(tx, r.Host); err != nil {
			return nil, err
		}
		var oldest []int64
		err := inWorld(tx.Table("realm.scenes AS s"), r.World).Where(`status = 'PENDING'`).Order("id").Limit(1).
			Clauses(clause.Locking{Strength: "NO KEY UPDATE", Options: clause.LockingOptionsSkipLocked}).Pluck("id", &oldest).Error
		if err != nil {
			return nil, err
		}
		if len(oldest) == 0 {
			return nil, api.Refuse(api.Code_NO_PENDING_SCENE, "", "no scene is waiting to be loaded")
		}
		return update(tx, oldest[0], map[string]any{"status": realm.SceneLoading, "host_id": r.Host})
	})
}

func requireAlive(tx repo.Tx, host int64) error {
	var alive []bool
	err := tx.Raw(`SELECT lapses_at > statement_timestamp() FROM realm.hosts WHERE id = ? AND NOT ended`, host).Scan(&alive).Error
	switch {
	case err != nil:
		return err
	case len(alive) == 0:
		return api.HostEnded()
	case !alive[0]:
		return api.Refuse(api.Code_NO_PENDING_SCENE, "host", "host %d has lapsed, and gets no scene until it pulses", host)
	}
	return nil
}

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
