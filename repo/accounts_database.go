package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
)

// OpenRealm is Open for a realm's database, together with its accounts database if it shares one.
// That is a whole nexus database too, with its own receipts, ledger and audit.
func OpenRealm(ctx context.Context, c config.Persistence, workers int) (*DB, error) {
	db, err := Open(ctx, c.ConnectionString, workers)
	if err != nil || c.AccountConnectionString == "" {
		return db, err
	}
	if db.accounts, err = Open(ctx, c.AccountConnectionString, workers); err != nil {
		return nil, errors.Join(fmt.Errorf("persistence.account_connection_string: %w", err), db.Close())
	}
	return db, nil
}

// SharesAccounts reports whether accounts are in another database, so that no transaction spans them and the realm.
func (db *DB) SharesAccounts() bool { return db.accounts != nil }

// Accounts returns the database that holds the accounts, which may be this one.
func (db *DB) Accounts() *DB { return cmp.Or(db.accounts, db) }

// Holding returns the database that holds a key.
func (db *DB) Holding(key int64) *DB {
	if api.IsAccount(key) {
		return db.Accounts()
	}
	return db
}

var errAccountsOnly = errors.New("persistence.connection_string names a shared accounts database, which holds no realm: " +
	"give it the realm's database, and put this one in persistence.account_connection_string")

// RequireMigratable fails if migrating would change a database that is not this realm's to change.
func (db *DB) RequireMigratable(ctx context.Context) error {
	if err := db.requireHoldsRealm(ctx); err != nil {
		return ignoreUnmigrated(err)
	}
	here, known, err := db.lineages(ctx)
	if err != nil {
		return ignoreUnmigrated(err)
	}
	return requireOriginal(here, known)
}

func ignoreUnmigrated(err error) error {
	const undefinedTable = "42P01"
	if server, ok := errors.AsType[*pgconn.PgError](err); ok && server.Code == undefinedTable {
		return nil
	}
	return err
}

// Pair notes which database holds the realm's accounts, unless it has characters already, and what each database is for.
func (db *DB) Pair(ctx context.Context) error {
	identity, err := db.Accounts().counter(ctx, realm.Identity)
	if err != nil {
		return err
	}
	err = db.Transact(ctx, func(tx Tx) error {
		return errors.Join(raiseCounter(tx, realm.HoldsRealm, 1),
			tx.Exec(`UPDATE realm.counters SET value = ? WHERE name = ? AND NOT EXISTS (SELECT FROM realm.characters)`, identity, realm.AccountsIdentity).Error)
	})
	if err != nil || !db.SharesAccounts() {
		return err
	}
	here, _, err := db.lineages(ctx)
	if err != nil {
		return err
	}
	original, err := db.originalInAccounts(ctx, here)
	if err != nil {
		return err
	}
	// The accounts may be in a sibling's realm, which stays one. A later copy of this realm only looks like one.
	return db.accounts.Transact(ctx, func(tx Tx) error {
		if original.RealmID == 0 {
			if err := keepOnlyAccounts(tx, here); err != nil {
				return err
			}
		}
		return tx.Exec(`INSERT INTO realm.counters SELECT ?, `+usedAsRealm+`::int ON CONFLICT DO NOTHING`, realm.HoldsRealm).Error
	})
}

const usedAsRealm = `(EXISTS (TABLE realm.characters) OR EXISTS (TABLE ops.api_keys))`

// keepOnlyAccounts stops the accounts database from being served as a realm, if it is another copy of this one.
func keepOnlyAccounts(accounts Tx, here account.Lineage) error {
	return accounts.Exec(`INSERT INTO realm.counters SELECT ?, 0 FROM (`+ownLineage+`) AS own WHERE realm_id = ? AND recovered_at <> ?
		ON CONFLICT (name) DO UPDATE SET value = 0`, realm.HoldsRealm, here.RealmID, here.RecoveredAt).Error
}

// RequirePaired fails unless this is a realm with its own accounts database. The ids of any other would hand the characters to strangers.
func (db *DB) RequirePaired(ctx context.Context) error {
	paired, pairedErr := db.counter(ctx, realm.AccountsIdentity)
	found, foundErr := db.Accounts().counter(ctx, realm.Identity)
	if err := cmp.Or(db.requireHoldsRealm(ctx), pairedErr, foundErr); err != nil {
		return err
	}
	if paired != found {
		return errors.New("this realm was set up with another accounts database: correct persistence.account_connection_string, " +
			"or run `nexus migrate` if the realm has no characters yet")
	}
	_, err := db.Lineage(ctx)
	return err
}

func (db *DB) requireHoldsRealm(ctx context.Context) error {
	// v0.1.0 did not note what a database is for.
	holds, err := Scan[bool](ctx, db, `SELECT coalesce((SELECT value <> 0 FROM realm.counters WHERE name = ?),
		`+usedAsRealm+` OR NOT EXISTS (TABLE account.lineages))`, realm.HoldsRealm)
	if err == nil && !holds {
		return errAccountsOnly
	}
	return err
}

func (db *DB) counter(ctx context.Context, name string) (int64, error) {
	var counter realm.Counter
	if err := db.Gorm(ctx).Take(&counter, "name = ?", name).Error; err != nil {
		return 0, fmt.Errorf("read the database's %s: %w", name, err)
	}
	return counter.Value, nil
}
