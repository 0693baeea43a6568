package scenes

import (
	"context"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/page"
)

// GetScene returns a scene in any status.
func (d *Directory) GetScene(ctx context.Context, r *api.GetSceneRequest) (*api.Scene, error) {
	return repo.Read(ctx, d.db, func(db *gorm.DB) (*api.Scene, error) { return get(db, r.Scene) })
}

// ListScenes pages through the scenes of one world or of all, in any status.
func (d *Directory) ListScenes(ctx context.Context, r *api.ListScenesRequest) (*api.Scenes, error) {
	if err := check(optionalWorld(r.World)); err != nil {
		return nil, err
	}
	return d.page(ctx, r.After, pageSize.of(r.Limit), func(query *gorm.DB) *gorm.DB { return inWorld(query, r.World) })
}

// Search pages through scenes for an operator, newest first, by the start of their names.
func Search(ctx context.Context, from repo.Reader, world string, r page.Request) (page.Of[*api.Scene], error) {
	return repo.Read(ctx, from, func(db *gorm.DB) (page.Of[*api.Scene], error) {
		if err := check(optionalWorld(world)); err != nil {
			return page.Of[*api.Scene]{}, err
		}
		query := r.Search(inWorld(withHosts(db), world).Select(viewColumns), "s.name COLLATE realm.nocase")
		found, err := page.NewestFirst(query, r, "s.id", func(v view) int64 { return v.ID })
		return page.Of[*api.Scene]{Rows: page.Map(found, view.message), Next: found.Next}, err
	})
}

// ListAvailableScenes pages through the ready copies of a scene that have room.
func (d *Directory) ListAvailableScenes(ctx context.Context, r *api.ListAvailableScenesRequest) (*api.Scenes, error) {
	if err := check(api.CheckLabel("world", r.World), api.CheckLabel("name", r.Name), atLeast("capacity", r.Capacity, 1)); err != nil {
		return nil, err
	}
	return d.page(ctx, r.After, pageSize.of(r.Limit), func(query *gorm.DB) *gorm.DB {
		return withRoom(query, r.World, r.Name, r.Capacity).Where(`s.status = 'READY'`)
	})
}

// ListJoinableInstances pages through the public instances of a dungeon that have room. It includes those
// that are not yet ready, since that is just when a late player looks for the group.
func (d *Directory) ListJoinableInstances(ctx context.Context, r *api.ListJoinableInstancesRequest) (*api.Scenes, error) {
	if err := check(labels(r), atLeast("difficulty", r.Difficulty, 0), atLeast("capacity", r.Capacity, 1)); err != nil {
		return nil, err
	}
	return d.page(ctx, r.After, joinableSize.of(r.Limit), func(query *gorm.DB) *gorm.DB {
		return withRoom(query, r.World, r.Name, r.Capacity).Where(`s.type = ? AND s.difficulty = ? AND NOT s.private`, r.Type, r.Difficulty)
	})
}

func withRoom(query *gorm.DB, world, name string, capacity int32) *gorm.DB {
	return query.Where(`s.world = ? AND s.name = ? AND s.population < ?`, world, name, capacity).Where(isUsable)
}

// inWorld narrows a query to a world, if one is named.
func inWorld(query *gorm.DB, world string) *gorm.DB {
	if world == "" {
		return query
	}
	return query.Where(`s.world = ?`, world)
}

func (d *Directory) page(ctx context.Context, after int64, size int, narrow func(*gorm.DB) *gorm.DB) (*api.Scenes, error) {
	return repo.Read(ctx, d.db, func(db *gorm.DB) (*api.Scenes, error) {
		found, err := find(narrow(withHosts(db)).Where(`s.id > ?`, after).Order("s.id").Limit(size + 1))
		if len(found) > size {
			return &api.Scenes{Scenes: found[:size], Next: found[size-1].Id}, err
		}
		return &api.Scenes{Scenes: found}, err
	})
}
