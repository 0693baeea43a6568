// Package recovery makes a database safe to serve from after it has gone back in time, and
// notices at the start one that is not.
package recovery

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// A Report says what Run did.
type Report struct {
	Hosts, Claims, Sequences int64
}

// Nobody knows how many ids the lost history used, so each source skips a share of those that it has
// left: a thousandth, and a two-hundredth for each year since the last recovery. The part that grows
// with the clock keeps two restores of one backup apart. Counting at most 2^53 keeps ids exact in a double.
const (
	share = `(SELECT least(0.5, 0.001 + greatest(0, extract(epoch FROM now()) - value / 1000.0) / extract(epoch FROM interval '200 years'))
		FROM realm.counters WHERE name = '` + realm.RecoveredAt + `')`
	mostLeft = `9007199254740992`
)

// Every schema that nexus migrates has a history table, so this finds the modules of any game.
const advanceSequences = `
	SELECT setval(format('%I.%I', schemaname, sequencename), (last + increment_by * ceil(least(steps, ` + mostLeft + `) * ` + share + `))::bigint)
	FROM pg_sequences,
		LATERAL (SELECT coalesce(last_value, start_value)::numeric) AS l (last),
		LATERAL (SELECT div(CASE WHEN increment_by > 0 THEN max_value ELSE min_value END - last, increment_by)) AS s (steps)
	WHERE NOT cycle AND schemaname IN (SELECT schemaname FROM pg_tables WHERE tablename = 'migrations')`

// Run ends every host and claim, moves all ids past any that the lost history can have used, and
// expires the operations whose receipts may have been lost. Running it again does no harm.
func Run(ctx context.Context, db *repo.DB) (report Report, err error) {
	if err := RequireRealm(db.Gorm(ctx)); err != nil {
		return Report{}, err
	}
	err = db.Gorm(ctx).Transaction(func(tx *gorm.DB) (err error) {
		exec := func(statement string, args ...any) int64 {
			if err != nil {
				return 0
			}
			result := tx.Exec(statement, args...)
			err = result.Error
			return result.RowsAffected
		}
		report.Hosts = exec(`UPDATE realm.hosts SET ended = true, population = 0, lapses_at = least(lapses_at, now()) WHERE NOT ended`)
		// An ended host's saves commit for as long as its claims stand, and these would rest on lost history.
		report.Claims = exec(`UPDATE realm.keys SET host_id = 0, online_account = NULL WHERE host_id <> 0`)
		exec(`UPDATE realm.keys SET reserved_for = 0, reserved_until = NULL WHERE reserved_for <> 0`)
		exec(`DELETE FROM realm.notices`)

		report.Sequences = exec(advanceSequences)
		exec(`UPDATE realm.counters SET value = value + least(? - value, `+mostLeft+`) * `+share+` WHERE name = ?`, int64(api.FirstWorldKey), realm.NextID)
		exec(`UPDATE realm.counters SET value = greatest(value + 1, extract(epoch FROM now()) * 1000) WHERE name IN (?, ?)`, realm.ReceiptHorizon, realm.RecoveredAt)
		exec(`UPDATE realm.counters SET value = realm.home() WHERE name = ?`, realm.Home)
		return err
	})
	if err != nil {
		return Report{}, fmt.Errorf("end the hosts and advance the ids: %w", err)
	}
	return report, nil
}

// Analyze gathers the planner's statistics, which a backup does not carry.
func Analyze(db *gorm.DB) error { return db.Exec(`ANALYZE`).Error }
