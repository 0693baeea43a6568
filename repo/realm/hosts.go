package realm

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/internal/receipts"
)

const (
	maxNotices = 1000 // in one pulse, each way
	// forgetAfter is how long a lapsed host may still come back.
	forgetAfter = time.Hour

	endHosts = `UPDATE realm.hosts SET ended = true, population = 0, lapses_at = least(lapses_at, now()) WHERE `
)

// Hosts is the repository of hosts.
type Hosts struct {
	db    *repo.DB
	lease time.Duration
}

// NewHosts returns the repository. A host lapses when it has not pulsed for a lease.
func NewHosts(db *repo.DB, lease time.Duration) *Hosts { return &Hosts{db, lease} }

// Register adds a host and returns its id, which is random so that no restore can repeat it.
func (h *Hosts) Register(ctx context.Context, name, address string) (int64, error) {
	if refusal := cmp.Or(api.CheckLabel("name", name), api.CheckText("address", address, 2*api.MaxLabelSize)); refusal != nil {
		return 0, refusal
	}
	id := 1 + rand.Int64N(math.MaxInt64)
	return id, h.db.Urgent().Transact(ctx, func(tx repo.Tx) error {
		return tx.Exec(`INSERT INTO realm.hosts (id, name, address, population, started_at, lapses_at)
			VALUES (?, ?, ?, 0, now(), ?)`, id, name, address, h.leaseEnd()).Error
	})
}

// leaseEnd uses the database's clock, the only one that all nodes share.
func (h *Hosts) leaseEnd() clause.Expr {
	return gorm.Expr("now() + make_interval(secs => ?)", h.lease.Seconds())
}

// Pulse renews a host's lease, drops the notices that it has seen and returns the others.
func (h *Hosts) Pulse(ctx context.Context, pulse *api.PulseRequest) ([]*api.Notice, error) {
	switch {
	case pulse.Population < 0:
		return nil, api.Refuse(api.Code_INVALID, "population", "must not be negative")
	case len(pulse.Seen) > 100*maxNotices:
		return nil, api.Refuse(api.Code_TOO_LARGE, "seen", "is over the limit of %d entries", 100*maxNotices)
	}
	var notices []*api.Notice
	err := h.db.Urgent().Transact(ctx, func(tx repo.Tx) (err error) {
		renewed := tx.Exec(`UPDATE realm.hosts SET population = ?, lapses_at = ? WHERE id = ? AND NOT ended`,
			pulse.Population, h.leaseEnd(), pulse.Host)
		if renewed.Error != nil {
			return renewed.Error
		}
		if renewed.RowsAffected == 0 {
			return api.HostEnded()
		}
		if len(pulse.Seen) > 0 {
			if err := tx.Delete(&realm.Notice{}, "host_id = ? AND id = ANY(?)", pulse.Host, models.Array[int64](pulse.Seen)).Error; err != nil {
				return err
			}
		}
		notices, err = noticesFor(ctx, tx, pulse.Host)
		return err
	})
	return notices, err
}

// Notices returns what waits for a host, and renews nothing.
func (h *Hosts) Notices(ctx context.Context, host int64) ([]*api.Notice, error) {
	return noticesFor(ctx, h.db.Urgent(), host)
}

// WithNews returns those of some hosts that have a notice or a message waiting, or have ended.
func (h *Hosts) WithNews(ctx context.Context, hosts []int64) (found []int64, _ error) {
	err := h.db.Urgent().Pipeline(ctx, repo.Reading, func(repo.Sender) (*pgx.Batch, error) {
		batch := &pgx.Batch{}
		var host int64
		each(batch, `SELECT id FROM unnest($1::bigint[]) AS waiting (id)
			WHERE EXISTS (SELECT FROM realm.notices WHERE host_id = waiting.id)
			OR NOT EXISTS (SELECT FROM realm.hosts WHERE id = waiting.id AND NOT ended)
			OR (SELECT true FROM `+deliverable+` LIMIT 1)`, []any{hosts}, []any{&host}, func() { found = append(found, host) })
		return batch, nil
	})
	return found, err
}

func noticesFor(ctx context.Context, from repo.Reader, host int64) ([]*api.Notice, error) {
	rows, err := repo.Scan[[]realm.Notice](ctx, from, `SELECT * FROM realm.notices WHERE host_id = ? ORDER BY id LIMIT ?`, host, maxNotices)
	notices := make([]*api.Notice, len(rows))
	for i, row := range rows {
		notices[i] = &api.Notice{
			Id: row.ID, Kind: api.NoticeKind(api.NoticeKind_value[row.Kind]),
			Key: row.KeyID, Epoch: row.Epoch, Reason: row.Reason, Parcel: row.ParcelID,
		}
	}
	return notices, err
}

// End frees a host's claims for others to take. Until they do, saves that are on their way still commit.
func (h *Hosts) End(ctx context.Context, id int64) error {
	return h.db.Urgent().Transact(ctx, func(tx repo.Tx) error { return EndHost(tx, id) })
}

// EndHost is Hosts.End inside a caller's transaction.
func EndHost(tx repo.Tx, id int64) error { return tx.Exec(endHosts+`id = ?`, id).Error }

// Forget removes up to limit hosts that lapsed long ago, with all that is kept for them.
func (h *Hosts) Forget(ctx context.Context, limit int) (forgotten int, err error) {
	if !h.db.SteadyFor(h.lease) {
		return 0, nil
	}
	var gone []int64
	err = h.db.Transact(ctx, func(tx repo.Tx) error {
		err := tx.Raw(`
			WITH gone AS (
				DELETE FROM realm.hosts WHERE id = ANY (ARRAY(
					SELECT id FROM realm.hosts WHERE lapses_at < (SELECT realm.trusted_now(make_interval(secs => $1)) - make_interval(secs => $1))
					LIMIT $2 FOR UPDATE SKIP LOCKED))
				RETURNING id, lapses_at),
			notices AS (DELETE FROM realm.notices WHERE host_id = ANY (ARRAY(SELECT id FROM gone))),
			lapsed AS (DELETE FROM realm.lapsed_claims WHERE host_id = ANY (ARRAY(SELECT id FROM gone))),
			topics AS (DELETE FROM realm.subscriptions WHERE host_id = ANY (ARRAY(SELECT id FROM gone))),
			claims AS (
				UPDATE realm.keys SET host_id = 0, online_account = NULL, online_at = greatest(online_at,
					(SELECT lapses_at FROM gone WHERE gone.id = host_id AND kind = 'character' AND NOT for_edit)) WHERE id = ANY (ARRAY(
					SELECT id FROM realm.keys WHERE host_id <> 0 AND host_id = ANY (ARRAY(SELECT id FROM gone)) FOR NO KEY UPDATE SKIP LOCKED)))
			SELECT id FROM gone`, forgetAfter.Seconds(), limit).Scan(&gone).Error
		if err != nil || len(gone) == 0 || !h.db.SharesAccounts() {
			return err
		}
		return h.db.Accounts().Transact(ctx, func(tx repo.Tx) error { return tx.Send(receipts.ForgetHosts(gone)) })
	})
	return len(gone), err
}
