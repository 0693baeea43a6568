package repo

import (
	"cmp"
	"context"
	"errors"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
)

// Only one copy of a realm may use a shared accounts database. Two would both deliver each purchase,
// or one would refund what the other delivered, and a staging copy could lock or erase live accounts.

// HeartbeatEvery is how often each node of a realm that shares its accounts calls Heartbeat.
const HeartbeatEvery = 500 * time.Millisecond

var (
	errCopy = errors.New("this is a copy of a realm, and the accounts database belongs to the original. " +
		"Give a staging copy an accounts database of its own, and make a new realm from an empty database. " +
		"If this copy replaces the original for good, stop that and run `nexus take-over`")
	errOriginalServed = errors.New("a node is still serving the original realm, so this copy cannot take over from it")
	errNodeConnected  = errors.New("a node is connected to the accounts database, and may be serving the original realm: " +
		"stop the nodes of every realm that uses it, and run `nexus take-over` again")
)

const ownLineage = `SELECT (SELECT value FROM realm.counters WHERE name = '` + realm.Identity + `') AS realm_id,
	(SELECT value FROM realm.counters WHERE name = '` + realm.RecoveredAt + `') AS recovered_at,
	coalesce((SELECT value FROM realm.counters WHERE name = '` + realm.Heartbeat + `'), 0) AS heartbeat,
	oid::bigint AS database_oid FROM pg_database WHERE datname = current_database()`

// Lineage says which realm this is, and which copy of it. It fails if the accounts database belongs to another copy.
func (db *DB) Lineage(ctx context.Context) (account.Lineage, error) {
	here, known, err := db.lineages(ctx)
	if err != nil || !db.SharesAccounts() {
		return here, err
	}
	if known.RealmID == 0 { // the first copy to come is the original
		err := db.accounts.Transact(ctx, func(tx Tx) error { return tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&here).Error })
		if err != nil {
			return here, err
		}
		return db.Lineage(ctx)
	}
	return here, requireOriginal(here, known)
}

func requireOriginal(here, known account.Lineage) error {
	if known.RealmID != 0 && (here.RecoveredAt != known.RecoveredAt || here.DatabaseOID != known.DatabaseOID || here.Heartbeat < known.Heartbeat) {
		return errCopy
	}
	return nil
}

// lineages returns this database's, and the one that the accounts database knows for its realm, if any.
func (db *DB) lineages(ctx context.Context) (here, known account.Lineage, err error) {
	readHere := func(db *gorm.DB) error { return db.Raw(ownLineage).Scan(&here).Error }
	if err = db.Read(ctx, readHere); err != nil || !db.SharesAccounts() {
		return here, known, err
	}
	err = db.accounts.Read(ctx, func(db *gorm.DB) error { return db.Find(&known, "realm_id = ?", here.RealmID).Error })
	if err == nil && known.RealmID == 0 {
		known, err = db.originalInAccounts(ctx, here)
	}
	if err == nil && here.Heartbeat < known.Heartbeat { // perhaps a heartbeat came between the two reads
		err = db.Read(ctx, readHere)
	}
	return here, known, err
}

// originalInAccounts returns the accounts database's own lineage if it is the realm that this one was copied from.
// Of two copies that is the older, or the one that a node has served since it was last recovered.
func (db *DB) originalInAccounts(ctx context.Context, here account.Lineage) (account.Lineage, error) {
	return Scan[account.Lineage](ctx, db.accounts, `SELECT own.* FROM (`+ownLineage+`) AS own, (VALUES (?::bigint, ?::bigint, ?::bigint)) AS here (id, at, oid)
		WHERE realm_id = here.id AND (recovered_at, database_oid) <> (here.at, here.oid)
		AND NOT EXISTS (SELECT FROM realm.counters WHERE name = ? AND value = 0)
		AND ((recovered_at, database_oid) < (here.at, here.oid) OR EXISTS (SELECT FROM ops.nodes WHERE reported_at > to_timestamp(recovered_at / 1000.0)))`,
		here.RealmID, here.RecoveredAt, here.DatabaseOID, realm.HoldsRealm)
}

// Heartbeat counts up in the realm and then in the accounts database, so the original is never behind.
func (db *DB) Heartbeat(ctx context.Context) error {
	here, err := db.Lineage(ctx)
	if err != nil {
		return err
	}
	here.Heartbeat++
	if err := db.Transact(ctx, func(tx Tx) error { return raiseCounter(tx, realm.Heartbeat, here.Heartbeat) }); err != nil {
		return err
	}
	return db.accounts.Transact(ctx, func(tx Tx) error {
		return tx.Exec(`UPDATE account.lineages SET heartbeat = greatest(heartbeat, ?) WHERE realm_id = ? AND recovered_at = ?`,
			here.Heartbeat, here.RealmID, here.RecoveredAt).Error
	})
}

// TakeOver makes this copy the one that may use the accounts database, unless another is being served.
func (db *DB) TakeOver(ctx context.Context) error {
	if !db.SharesAccounts() {
		return errors.New("this realm holds its own accounts, so there is nothing to take over")
	}
	here, before, err := db.lineages(ctx)
	if err != nil || requireOriginal(here, before) == nil {
		return err
	}
	// Neither v0.1.0 nor a realm that holds its own accounts sends heartbeats, so any node may be the original's.
	doubtful, err := Scan[bool](ctx, db.accounts, `SELECT NOT EXISTS (SELECT FROM account.lineages AS l WHERE realm_id = ? AND to_jsonb(l) -> 'heartbeat' IS NOT NULL)
		AND EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = ?)`, here.RealmID, NodeName)
	if err != nil || doubtful {
		return cmp.Or(err, errNodeConnected)
	}
	select {
	case <-time.After(6 * HeartbeatEvery):
	case <-ctx.Done():
		return ctx.Err()
	}
	if _, after, err := db.lineages(ctx); err != nil {
		return err
	} else if after != before {
		return errOriginalServed
	}
	// A later recovery is what makes the purchases that the original took due again.
	here.RecoveredAt = max(here.RecoveredAt, before.RecoveredAt+1)
	err = db.Transact(ctx, func(tx Tx) error {
		return errors.Join(raiseCounter(tx, realm.RecoveredAt, here.RecoveredAt), raiseCounter(tx, realm.Heartbeat, before.Heartbeat))
	})
	if err != nil {
		return err
	}
	return db.accounts.Transact(ctx, func(tx Tx) error {
		return errors.Join(keepOnlyAccounts(tx, here), tx.Exec(`INSERT INTO account.lineages VALUES (?, ?, ?) ON CONFLICT (realm_id)
			DO UPDATE SET recovered_at = excluded.recovered_at, database_oid = excluded.database_oid`, here.RealmID, here.RecoveredAt, here.DatabaseOID).Error)
	})
}

func raiseCounter(tx Tx, name string, value int64) error {
	return tx.Exec(`INSERT INTO realm.counters AS c VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = greatest(c.value, excluded.value)`, name, value).Error
}
