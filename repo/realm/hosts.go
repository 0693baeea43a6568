package realm

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/nexus/nexus/models"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

const (
	maxNotices = 1000 // in one pulse, each way
	// forgetAfter is how long a lapsed host may still come back.
	forgetAfter = time.Hour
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
	var rows []realm.Notice
	err := h.db.Urgent().Transact(ctx, func(tx repo.Tx) error {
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
		return tx.Where("host_id = ?", pulse.Host).Order("id").Limit(maxNotices).Find(&rows).Error
	})
	if err != nil {
		return nil, err
	}
	notices := make([]*api.Notice, len(rows))
	for i, row := range rows {
		notices[i] = &api.Notice{
			Id: row.ID, Kind: api.NoticeKind(api.NoticeKind_value[row.Kind]),
			Key: row.KeyID, Epoch: row.Epoch, Reason: row.Reason, Parcel: row.ParcelID,
		}
	}
	return notices, nil
}

// End frees a host's claims for others to take. Until they do, saves that are on their way still commit.
func (h *Hosts) End(ctx context.Context, id int64) error {
	return h.db.Urgent().Transact(ctx, func(tx repo.Tx) error {
		return tx.Exec(`UPDATE realm.hosts SET ended = true, population = 0, lapses_at = least(lapses_at, now()) WHERE id = ?`, id).Error
	})
}

// Forget removes up to limit hosts that lapsed long ago, with their claims and notices.
func (h *Hosts) Forget(ctx context.Context, limit int) (forgotten int, err error) {
	if !h.db.SteadyFor(h.lease) {
		return 0, nil
	}
	err = h.db.Transact(ctx, func(tx repo.Tx) error {
		return tx.Raw(`
			WITH gone AS (
				DELETE FROM realm.hosts WHERE id = ANY (ARRAY(
					SELECT id FROM realm.hosts WHERE lapses_at < (SELECT realm.trusted_now(make_interval(secs => $1)) - make_interval(secs => $1))
					LIMIT $2 FOR UPDATE SKIP LOCKED))
				RETURNING id),
			notices AS (DELETE FROM realm.notices WHERE host_id = ANY (ARRAY(TABLE gone))),
			claims AS (
				UPDATE realm.keys SET host_id = 0, online_account = NULL WHERE id = ANY (ARRAY(
					SELECT id FROM realm.keys WHERE host_id <> 0 AND host_id = ANY (ARRAY(TABLE gone)) FOR NO KEY UPDATE SKIP LOCKED)))
			SELECT count(*) FROM gone`, forgetAfter.Seconds(), limit).Scan(&forgotten).Error
	})
	return forgotten, err
}
