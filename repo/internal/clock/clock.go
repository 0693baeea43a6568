// Package clock keeps a wrong reading of PostgreSQL's clock from doing lasting harm.
//
// Nodes note what that clock reads against their own monotonic clocks. From those notes the SQL function
// realm.trusted_now(span) gives a time that follows a jump forward only once it has lasted for span.
// So whatever is older than realm.trusted_now(age) - age has truly reached that age.
package clock

import (
	"context"
	"time"

	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// A Keeper records one node's readings of a database's clock.
type Keeper struct {
	db    *repo.DB
	lease time.Duration

	served time.Duration // what the database had counted
	at     time.Time     // and when, by the monotonic clock
}

// NewKeeper returns the keeper for a database whose hosts have this lease.
func NewKeeper(db *repo.DB, lease time.Duration) *Keeper { return &Keeper{db: db, lease: lease} }

// A row of realm.clock has served, the total time for which nodes have run, and origin, the clock's reading less that.
// So origin moves only when the clock jumps or no node runs. It is in whole seconds, so that a steady clock needs one row.
// Each node adds its time to the total that it last saw, so several nodes count no faster than one.
const note = `
	WITH reading AS (
		SELECT served, date_trunc('second', clock_timestamp() - served) AS origin
		FROM (SELECT greatest(max(served) + interval '1 us', make_interval(secs => ?)) FROM realm.clock) AS s (served)),
	replaced AS (DELETE FROM realm.clock WHERE origin >= (SELECT origin FROM reading) RETURNING origin)
	INSERT INTO realm.clock SELECT * FROM reading
	RETURNING extract(epoch FROM served)::float8, EXISTS (SELECT FROM replaced WHERE origin > clock.origin + interval '5 s')`

// Note stores a reading of the database's clock.
func (k *Keeper) Note(ctx context.Context) error {
	var served float64
	var at time.Time
	err := k.db.Transact(ctx, func(tx repo.Tx) error {
		// The counter's lock makes nodes take turns.
		if err := tx.Exec(`SELECT FROM realm.counters WHERE name = ? FOR NO KEY UPDATE`, realm.TrustedUntil).Error; err != nil {
			return err
		}
		counted := k.served
		if at = time.Now(); !k.at.IsZero() {
			counted += at.Sub(k.at)
		}
		var wentBack bool
		if err := tx.Raw(note, counted.Seconds()).Row().Scan(&served, &wentBack); err != nil {
			return err
		}
		if wentBack { // or a host that died while the clock was ahead would keep its claims
			err := tx.Exec(`UPDATE realm.hosts SET lapses_at = now() + make_interval(secs => $1)
				WHERE lapses_at > now() + make_interval(secs => $1)`, k.lease.Seconds()).Error
			if err != nil {
				return err
			}
		}
		return tx.Exec(`UPDATE realm.counters SET value = extract(epoch FROM realm.trusted_now(make_interval(secs => ?))) * 1000 + 5000
			WHERE name = ?`, k.lease.Seconds(), realm.TrustedUntil).Error
	})
	if err == nil {
		k.served, k.at = time.Duration(served*float64(time.Second)), at
	}
	return err
}

// Aged returns SQL for the clause `WITH aged`, which selects the id and time of the first rows of a table, up to @limit
// of them, that are older than @age seconds. The table's ids must rise with time, and are trusted over its column `at`.
// So a row that is dated too early waits for those before it, and one that is dated in the future goes with those after it.
func Aged(table string) string {
	return `WITH oldest AS (
			SELECT id, at, bool_and(at < (SELECT realm.trusted_now(make_interval(secs => @age)) - make_interval(secs => @age))) OVER (ORDER BY id) AS old
			FROM (SELECT id, at FROM ` + table + ` WHERE at <= now() ORDER BY id LIMIT @limit) AS dated),
		bound AS (SELECT max(id) AS id, max(at) AS at FROM oldest WHERE old),
		aged AS (
			SELECT id, least(at, (SELECT at FROM bound)) AS at FROM ` + table + `
			WHERE id <= (SELECT id FROM bound) ORDER BY id LIMIT @limit)`
}
