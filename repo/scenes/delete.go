package scenes

import (
	"context"
	"time"

	"gorm.io/gorm/clause"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// What each reaper takes, given an age in seconds. After the clock has jumped forward, every host gets a lease in which to pulse.
const (
	staleHost = `s.host_id <> 0 AND (NOT h.ended AND h.lapses_at > statement_timestamp() - make_interval(secs => ?)) IS NOT TRUE
		AND (SELECT value = 0 OR now() <= to_timestamp(value / 1000.0) FROM realm.counters WHERE name = '` + realm.TrustedUntil + `')`
	staleUnready = `s.status <> 'READY' AND s.created_at < (SELECT realm.trusted_now(age) - age FROM make_interval(secs => ?) AS age)`
)

// ReapLapsedScenes removes a world's scenes whose host has ended, or lapsed longer ago than the given age.
// It removes none until this node has had a full lease of contact with the database.
func (d *Directory) ReapLapsedScenes(ctx context.Context, r *api.ReapScenesRequest) (*api.DeletedScenes, error) {
	if err := checkReap(r); err != nil {
		return nil, err
	}
	return d.reapLapsed(ctx, r.World, r.OlderThan.AsDuration(), sweepSize.of(r.Limit))
}

// ReapUnreadyScenes removes a world's pending, loading and failed scenes that are older than the given age.
func (d *Directory) ReapUnreadyScenes(ctx context.Context, r *api.ReapScenesRequest) (*api.DeletedScenes, error) {
	if err := checkReap(r); err != nil {
		return nil, err
	}
	return d.reap(ctx, staleUnready, r.World, r.OlderThan.AsDuration(), sweepSize.of(r.Limit))
}

// SweepLapsed is ReapLapsedScenes for every world. It returns how many scenes it removed.
func (d *Directory) SweepLapsed(ctx context.Context, limit int) (int, error) {
	reaped, err := d.reapLapsed(ctx, "", 0, limit)
	return int(reaped.GetCount()), err
}

// SweepUnready is ReapUnreadyScenes for every world. It returns how many scenes it removed.
func (d *Directory) SweepUnready(ctx context.Context, age time.Duration, limit int) (int, error) {
	reaped, err := d.reap(ctx, staleUnready, "", age, limit)
	return int(reaped.GetCount()), err
}

func checkReap(r *api.ReapScenesRequest) error {
	const century = 100 * 365 * 24 * time.Hour
	if age := r.OlderThan.AsDuration(); !r.OlderThan.IsValid() || age < 0 || age > century {
		return api.Refuse(api.Code_INVALID, "older_than", "must be set, to between zero and a century")
	}
	return check(api.CheckLabel("world", r.World))
}

func (d *Directory) reapLapsed(ctx context.Context, world string, age time.Duration, limit int) (*api.DeletedScenes, error) {
	if !d.trustsLapses() {
		return &api.DeletedScenes{}, nil
	}
	return d.reap(ctx, staleHost, world, age, limit)
}

// reap skips locked rows, so that the sweeps of several nodes share the work and wait for nobody.
func (d *Directory) reap(ctx context.Context, stale, world string, age time.Duration, limit int) (*api.DeletedScenes, error) {
	return transact(ctx, d, func(tx repo.Tx) (*api.DeletedScenes, error) {
		ids := inWorld(withHosts(tx.DB), world).Select("s.id").Where(stale, age.Seconds()).Limit(limit).
			Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate, Table: clause.Table{Name: "s"}, Options: clause.LockingOptionsSkipLocked})
		return deleting(`id = ANY (ARRAY(?))`, ids)(tx)
	})
}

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
