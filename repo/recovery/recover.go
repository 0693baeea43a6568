// Package recovery makes a database safe to serve from after it has gone back in time, and
// notices at the start one that is not.
package recovery

import (
	"context"
	"fmt"
	"time"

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
// with the clock keeps two restores of one backup apart, even if the last recovery is dated in the future.
// Counting at most 2^53 keeps ids exact in a double.
const (
	share = `(SELECT least(0.5, 0.001 + abs(extract(epoch FROM now()) - value / 1000.0) / extract(epoch FROM interval '200 years'))
		FROM realm.counters WHERE name = '` + realm.RecoveredAt + `')`
	mostLeft = `9007199254740992`
)

// advanceSequence skips on from the sequence's own value, or from the stored id $2 if there is one beyond it.
const advanceSequence = `
	SELECT setval(seqrelid, (last + seqincrement * ceil(least(steps, ` + mostLeft + `) * ` + share + `))::bigint)
	FROM pg_sequence,
		LATERAL (SELECT coalesce($2::bigint, pg_sequence_last_value(seqrelid), seqstart)::numeric) AS l (last),
		LATERAL (SELECT div(CASE WHEN seqincrement > 0 THEN seqmax ELSE seqmin END - last, seqincrement)) AS s (steps)
	WHERE seqrelid = $1::text::regclass`

// Run ends every host and claim, moves all ids past any that the lost history can have used, and
// expires the operations whose receipts may have been lost. Running it again does no harm.
func Run(ctx context.Context, db *repo.DB) (report Report, err error) {
	if err := RequireRealm(ctx, db); err != nil {
		return Report{}, err
	}
	if err := requireSameTime(db.Gorm(ctx)); err != nil {
		return Report{}, err
	}
	err = db.Gorm(ctx).Transaction(func(tx *gorm.DB) error {
		all, err := allSequences(tx)
		exec := func(statement string, args ...any) int64 {
			if err != nil {
				return 0
			}
			result := tx.Exec(statement, args...)
			err = result.Error
			return result.RowsAffected
		}
		report.Hosts = exec(`UPDATE realm.hosts SET ended = true, population = 0, lapses_at = least(lapses_at, now()) WHERE NOT ended`)
		// An ended host can still save while it has claims, and those saves would be based on data that was lost.
		report.Claims = exec(`UPDATE realm.keys SET host_id = 0, online_account = NULL WHERE host_id <> 0`)
		exec(`UPDATE realm.keys SET reserved_for = 0, reserved_until = NULL WHERE reserved_for <> 0`)
		exec(`DELETE FROM realm.notices`)
		// A restored backup is recovered before it is migrated, so it may lack newer tables.
		exec(`DO $$ BEGIN IF to_regclass('realm.messages') IS NOT NULL THEN DELETE FROM realm.messages; END IF; END $$`)

		for _, sequence := range all {
			report.Sequences += exec(advanceSequence, sequence.Name, sequence.Stored)
		}
		exec(`UPDATE realm.counters SET value = greatest(value, `+lastRealmID+` + 1) WHERE name = ?`, realm.NextID)
		exec(`UPDATE realm.counters SET value = value + least(? - value, `+mostLeft+`) * `+share+` WHERE name = ?`, int64(api.FirstVaultKey), realm.NextID)
		exec(`UPDATE realm.counters SET value = greatest(value + 1, extract(epoch FROM now()) * 1000) WHERE name = ?`, realm.RecoveredAt)
		// These bring back a horizon that a wrong clock has left in the future.
		exec(`UPDATE realm.counters SET value = ceil(extract(epoch FROM now()) * 1000) WHERE name = ?`, realm.ReceiptHorizon)
		exec(`UPDATE realm.counters SET value = least(value, extract(epoch FROM now()) * 1000) WHERE name = ?`, realm.LedgerHorizon)
		exec(`UPDATE realm.counters SET value = realm.home() WHERE name = ?`, realm.Home)
		return err
	})
	if err != nil {
		return Report{}, fmt.Errorf("end the hosts and advance the ids: %w", err)
	}
	return report, nil
}

// requireSameTime compares the database's clock with this machine's, since Run stores the time as the moment before which all operations have expired.
func requireSameTime(db *gorm.DB) error {
	var theirs time.Time
	if err := db.Raw(`SELECT clock_timestamp()`).Row().Scan(&theirs); err != nil {
		return fmt.Errorf("read the database's clock: %w", err)
	}
	if ours := time.Now(); theirs.Sub(ours).Abs() > time.Minute {
		return fmt.Errorf("the database's clock says %s, and this machine's says %s: correct the wrong one, and run `nexus recover`",
			theirs.UTC().Format(time.RFC3339), ours.UTC().Format(time.RFC3339))
	}
	return nil
}

// Analyze gathers the planner's statistics, which a backup does not carry.
func Analyze(ctx context.Context, db *repo.DB) error { return db.Gorm(ctx).Exec(`ANALYZE`).Error }
