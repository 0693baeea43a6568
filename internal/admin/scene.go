package admin

import (
	"context"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/reports"
	"github.com/nexus/nexus/repo/scenes"
)

// ListHosts lists the game servers that have not ended, by name.
func (c *Commands) ListHosts(ctx context.Context, r *adminapi.PageRequest) (*adminapi.HostPage, error) {
	return read(ctx, c, command{account.GameMaster, "host.list", ""}, func(db *repo.DB) (*adminapi.HostPage, error) {
		found, err := reports.Hosts(ctx, db, page.From(r))
		return &adminapi.HostPage{Hosts: page.Map(found, reports.Host.Message), Next: found.Next}, err
	})
}

// SearchScenes lists scenes in any status, newest first.
func (c *Commands) SearchScenes(ctx context.Context, r *adminapi.SearchScenesRequest) (*adminapi.ScenePage, error) {
	return read(ctx, c, command{account.GameMaster, "scene.list", ""}, func(db *repo.DB) (*adminapi.ScenePage, error) {
		found, err := scenes.Search(ctx, db, r.World, page.From(r.Page))
		return &adminapi.ScenePage{Scenes: found.Rows, Next: found.Next}, err
	})
}
