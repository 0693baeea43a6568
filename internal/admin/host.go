package admin

import (
	"context"
	"strconv"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/auth"
	"github.com/nexus/nexus/models/ops/action"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/page"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/repo/reports"
)

// ListHosts lists the game servers that have not ended, by name.
func (c *Commands) ListHosts(ctx context.Context, r *adminapi.PageRequest) (*adminapi.HostPage, error) {
	return read(ctx, c, action.ListHosts, "", func(db *repo.DB) (*adminapi.HostPage, error) {
		found, err := reports.Hosts(ctx, db, page.From(r))
		return &adminapi.HostPage{Hosts: page.Map(found, reports.Host.Message), Next: found.Next}, err
	})
}

// EndHost frees a game server's claims at once, and returns the host as it was.
func (c *Commands) EndHost(ctx context.Context, r *adminapi.HostRequest) (*adminapi.HostSummary, error) {
	named := auth.Redact(r.Host)
	return change(ctx, c, action.EndHost, named, func(a *attempt) (*adminapi.HostSummary, error) {
		var host reports.Host
		err := a.commit(ctx, func(tx repo.Tx) (err error) {
			if host, err = reports.FindHost(ctx, tx, named); err != nil {
				return err
			}
			a.Target, a.Details["host"], a.Details["population"] = host.Name, strconv.FormatInt(host.ID, 10), strconv.Itoa(int(host.Population))
			return realm.EndHost(tx, host.ID)
		})
		return host.Message(), err
	})
}
