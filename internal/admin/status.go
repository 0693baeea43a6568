package admin

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/ops"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/reports"
	"github.com/nexus/nexus/repo/scenes"
)

// statusTimeout keeps a database that hangs from hiding the backlog.
const statusTimeout = 3 * time.Second

// GetStatus describes the realm. While the database is down it still has this node's own report.
func (c *Commands) GetStatus(ctx context.Context, r *adminapi.PageRequest) (*adminapi.RealmStatus, error) {
	if _, err := c.permit(ctx, action.ShowStatus, ""); err != nil {
		return nil, err
	}
	status, err := c.storedStatus(ctx, page.From(r))
	if refusal := api.RefusalOf(err); refusal != nil {
		return nil, refusal
	}
	if err != nil {
		status = &adminapi.RealmStatus{DatabaseError: err.Error()}
	}
	if err == nil || c.db.CommitsStuck() {
		status.Standby = standbyOf(ctx, c.db)
	}
	if c.db.SharesAccounts() {
		status.AccountsStandby = standbyOf(ctx, c.db.Accounts())
	}
	status.Nodes = c.withOwnReport(status.Nodes)
	slices.SortStableFunc(status.Nodes, func(a, b *adminapi.NodeReport) int { return strings.Compare(a.Name, b.Name) })
	return status, nil
}

func (c *Commands) storedStatus(ctx context.Context, r page.Request) (*adminapi.RealmStatus, error) {
	if err := c.db.Reachable(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	if c.report == nil { // a command has no probe of its own, as a node does
		if err := c.db.TryWriting(ctx); err != nil {
			return nil, err
		}
	}
	hosts, err := reports.Hosts(ctx, c.db, r)
	if err != nil {
		return nil, err
	}
	status := &adminapi.RealmStatus{Hosts: page.Map(hosts, reports.Host.Message), Next: hosts.Next}
	if status.PlayersOnline, status.LiveHosts, err = reports.CountOnline(ctx, c.db); err == nil {
		status.Nodes, err = ops.Reports(ctx, c.db)
	}
	return status, err
}

// standbyOf returns nil for a database that does not answer. One whose commits are stuck still answers,
// and a missing standby may be the reason.
func standbyOf(ctx context.Context, db *repo.DB) *adminapi.StandbyStatus {
	if db.Reachable() != nil && !db.CommitsStuck() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	standby, _ := ops.Standby(ctx, db) // the rest of the status is useful without it
	return standby
}

// Reports returns what each node last said of itself. While the database is down there is only this one.
func (c *Commands) Reports(ctx context.Context) []*adminapi.NodeReport {
	var stored []*adminapi.NodeReport
	if c.db.Reachable() == nil {
		stored, _ = ops.Reports(ctx, c.db) // this node's own is still worth returning
	}
	return c.withOwnReport(stored)
}

// withOwnReport puts what this node says now in place of what it stored.
func (c *Commands) withOwnReport(stored []*adminapi.NodeReport) []*adminapi.NodeReport {
	if c.report == nil {
		return stored
	}
	own := c.report()
	return append(slices.DeleteFunc(stored, func(n *adminapi.NodeReport) bool { return n.Id == own.Id }), own)
}

// SearchScenes lists scenes in any status, newest first.
func (c *Commands) SearchScenes(ctx context.Context, r *adminapi.SearchScenesRequest) (*adminapi.ScenePage, error) {
	return read(ctx, c, action.ListScenes, "", func(db *repo.DB) (*adminapi.ScenePage, error) {
		found, err := scenes.Search(ctx, db, r.World, page.From(r.Page))
		return &adminapi.ScenePage{Scenes: found.Rows, Next: found.Next}, err
	})
}
