package purchases

import (
	"context"
	"errors"

	"gorm.io/gorm"

	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

var errSuperseded = errors.New("another copy of this realm takes its purchases. If this one is the real realm, stop both and run " +
	"`nexus recover` on this one. If it was meant to be a new realm, make it from an empty database with `nexus migrate`")

// lineage says which realm this is, and which copy of it. It fails unless that copy is the one to take
// the realm's purchases, since two would both deliver each one, or one would refund what the other delivered.
func (s *Shop) lineage(ctx context.Context) (here account.Lineage, err error) {
	err = s.db.Read(ctx, func(db *gorm.DB) error {
		return db.Raw(`SELECT i.value AS realm_id, r.value AS recovered_at, d.oid::bigint AS database_oid
			FROM realm.counters AS i, realm.counters AS r, pg_database AS d
			WHERE i.name = ? AND r.name = ? AND d.datname = current_database()`, realm.Identity, realm.RecoveredAt).Scan(&here).Error
	})
	if err != nil || !s.db.SharesAccounts() {
		return here, err
	}
	var current account.Lineage
	read := func(db *gorm.DB) error { return db.Find(&current, "realm_id = ?", here.RealmID).Error }
	if err = s.db.Accounts().Read(ctx, read); err == nil && current.RecoveredAt < here.RecoveredAt {
		err = s.db.Accounts().Transact(ctx, func(tx repo.Tx) error {
			if err := succeed(tx, here); err != nil {
				return err
			}
			return read(tx.DB)
		})
	}
	if err == nil && current != here {
		err = errSuperseded
	}
	return here, err
}

// succeed hands a realm's purchases to the copy that was recovered last.
func succeed(tx repo.Tx, here account.Lineage) error {
	return tx.Exec(`INSERT INTO account.lineages AS l (realm_id, recovered_at, database_oid) VALUES (?, ?, ?)
		ON CONFLICT (realm_id) DO UPDATE SET recovered_at = excluded.recovered_at, database_oid = excluded.database_oid
		WHERE l.recovered_at < excluded.recovered_at`, here.RealmID, here.RecoveredAt, here.DatabaseOID).Error
}
