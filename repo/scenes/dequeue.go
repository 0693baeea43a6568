package scenes

import (
	"context"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// DequeueScene gives the oldest pending scene to a host to load. The scene records the host at once,
// so that it goes with that host if the load never ends.
// Finding none leaves a receipt too, or a late copy of the request could take a scene that nobody awaits.
func (d *Directory) DequeueScene(ctx context.Context, r *api.DequeueSceneRequest) (*api.Scene, error) {
	if err := check(atLeast("host", r.Host, 1), optionalWorld(r.World)); err != nil {
		return nil, err
	}
	return once(ctx, d, r, func(tx repo.Tx) (*api.Scene, error) {
		scene, err := oldestPending(tx.DB, r.Host, r.World,
			clause.Locking{Strength: "NO KEY UPDATE", Table: clause.Table{Name: "s"}, Options: clause.LockingOptionsSkipLocked})
		if err != nil {
			return nil, err
		}
		return update(tx, scene.Id, map[string]any{"status": realm.SceneLoading, "host_id": r.Host})
	})
}

// PeekScene returns the scene that DequeueScene would take. It writes nothing, so idle hosts can poll with it.
func (d *Directory) PeekScene(ctx context.Context, r *api.PeekSceneRequest) (*api.Scene, error) {
	if err := check(atLeast("host", r.Host, 1), optionalWorld(r.World)); err != nil {
		return nil, err
	}
	return repo.Read(ctx, d.db, func(db *gorm.DB) (*api.Scene, error) { return oldestPending(db, r.Host, r.World) })
}

func oldestPending(db *gorm.DB, host int64, world string, locking ...clause.Expression) (*api.Scene, error) {
	if err := requireAlive(db, host); err != nil {
		return nil, err
	}
	oldest, err := find(inWorld(withHosts(db), world).Where(`s.status = 'PENDING'`).Order("s.id").Limit(1).Clauses(locking...))
	if err != nil {
		return nil, err
	}
	if len(oldest) == 0 {
		return nil, api.Refuse(api.Code_NO_PENDING_SCENE, "", "no scene is waiting to be loaded")
	}
	return oldest[0], nil
}

func requireAlive(db *gorm.DB, host int64) error {
	var alive []bool
	err := db.Raw(`SELECT lapses_at > statement_timestamp() FROM realm.hosts WHERE id = ? AND NOT ended`, host).Scan(&alive).Error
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
