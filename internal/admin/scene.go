package admin

import (
	"context"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/roster"
	"github.com/nexus/nexus/repo/scenes"
)

// ListHosts lists the game servers that have not ended, by name.
func (c *Commands) ListHosts(ctx context.Context, r *api.PageRequest) (*api.HostPage, error) {
	return read(ctx, c, command{account.GameMaster, "host.list", ""}, func(db *gorm.DB) (*api.HostPage, error) {
		found, err := roster.Hosts(db, page.From(r))
		return &api.HostPage{Hosts: page.Map(found, roster.Host.Message), Next: found.Next}, err
	})
}

// SearchScenes lists scenes in any status, newest first.
func (c *Commands) SearchScenes(ctx context.Context, r *api.SearchScenesRequest) (*api.ScenePage, error) {
	return read(ctx, c, command{account.GameMaster, "scene.list", ""}, func(db *gorm.DB) (*api.ScenePage, error) {
		found, err := scenes.Search(db, r.World, page.From(r.Page))
		return &api.ScenePage{Scenes: found.Rows, Next: found.Next}, err
	})
}
