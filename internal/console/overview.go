package console

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	adminapi "github.com/nexus/nexus/api/admin"
)

// slowSave is the age at which unsaved work is worth an operator's attention.
const slowSave = 5 * time.Second

type overview struct {
	*adminapi.RealmStatus
	Health  health
	Backlog int64
	Oldest  string
	// Retrying counts the sets. Each node lists its first few, and the rest are Unlisted.
	Retrying, Unlisted int64
	Plots              []plot
	Refusals           []refusalCount
}

// health is the answer to "are saves landing?".
type health struct{ Level, Headline, Detail, Cause string }

type refusalCount struct {
	Code  string
	Count int64
}

func (c *Console) overview(v *visit) (o overview, err error) {
	if o.RealmStatus, err = c.commands.GetStatus(v.ctx, &adminapi.PageRequest{Limit: 1}); err != nil {
		return o, err
	}
	var oldest time.Duration
	refusals := map[string]int64{}
	for _, node := range o.Nodes {
		o.Backlog, o.Retrying = o.Backlog+node.Backlog.GetSets(), o.Retrying+node.Backlog.GetRetryingSets()
		o.Unlisted += node.Backlog.GetRetryingSets() - int64(len(node.Backlog.GetRetrying()))
		oldest = max(oldest, node.Backlog.GetOldestAge().AsDuration())
		for code, count := range node.Totals.GetRefusals() {
			refusals[code] += count
		}
	}
	for _, code := range slices.Sorted(maps.Keys(refusals)) {
		o.Refusals = append(o.Refusals, refusalCount{code, refusals[code]})
	}
	slices.SortStableFunc(o.Refusals, func(a, b refusalCount) int { return cmp.Compare(b.Count, a.Count) })

	var accountsAway error
	if c.db.SharesAccounts() {
		accountsAway = c.db.Accounts().Reachable()
	}
	samples := c.trend.recent()
	o.Oldest, o.Health, o.Plots = formatDuration(oldest), o.judge(oldest, accountsAway), []plot{
		newPlot("Saves per second", samples, func(s sample) float64 { return math.Round(s.saves) }, humanize.Commaf),
		newPlot("Commit latency", samples, func(s sample) float64 { return 1000 * s.latency() }, formatLatency),
		newPlot("Backlog", samples, func(s sample) float64 { return float64(s.backlog) }, humanize.Commaf),
	}
	return o, nil
}

func (o overview) judge(oldest time.Duration, accountsAway error) health {
	if standby := o.standbyIn(adminapi.StandbyStatus_MISSING); standby != nil {
		return health{"bad", "A standby is missing", standby.Summary, ""}
	}
	if o.DatabaseError != "" {
		return health{"bad", "The database is unreachable", "Saves wait in the queue, and nobody can log in.", o.DatabaseError}
	}
	if accountsAway != nil {
		return health{"bad", "The accounts database is unreachable", "Saves go on, but nobody can log in.", accountsAway.Error()}
	}
	for _, node := range o.Nodes {
		if node.DatabaseError != "" {
			return health{"bad", node.Name + " cannot reach the database", "Its saves wait in its queue.", node.DatabaseError}
		}
		if time.Since(node.ReportedAt.AsTime()) > maxReportAge {
			return health{"warn", node.Name + " has gone silent", "It has stopped, or cannot reach the database. Its figures are as it last reported them.", ""}
		}
	}
	switch {
	case o.Retrying > 0:
		return health{"warn", "Some saves are being retried", "The database is up. The keys below are held until their work commits.", ""}
	case oldest > slowSave:
		return health{"warn", "Saves are falling behind", "The database is up, but work is waiting longer than it should.", ""}
	}
	if standby := o.standbyIn(adminapi.StandbyStatus_BYPASSED); standby != nil {
		return health{"warn", "A failover could lose confirmed work", standby.Summary, ""}
	}
	return health{"good", "Saves are landing", "The database is up, and nothing is stuck.", ""}
}

// standbyIn returns the standby status of a database that is in this state, or nil.
func (o overview) standbyIn(state adminapi.StandbyStatus_State) *adminapi.StandbyStatus {
	for _, standby := range []*adminapi.StandbyStatus{o.Standby, o.AccountsStandby} {
		if standby.GetState() == state {
			return standby
		}
	}
	return nil
}

func formatLatency(ms float64) string {
	if ms == 0 { // nothing was committed
		return "–"
	}
	return formatDuration(time.Duration(ms * float64(time.Millisecond)))
}
