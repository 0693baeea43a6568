package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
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

// Pair notes which database holds the realm's accounts, unless it has characters already.
func (db *DB) Pair(ctx context.Context) error {
	identity, err := db.Accounts().counter(ctx, realm.Identity)
	if err != nil {
		return err
	}
	return db.Transact(ctx, func(tx Tx) error {
		return tx.Exec(`UPDATE realm.counters SET value = ? WHERE name = ? AND NOT EXISTS (SELECT FROM realm.characters)`, identity, realm.AccountsIdentity).Error
	})
}

// RequirePaired fails on any other accounts database, whose ids would hand the characters to strangers.
func (db *DB) RequirePaired(ctx context.Context) error {
	paired, pairedErr := db.counter(ctx, realm.AccountsIdentity)
	found, foundErr := db.Accounts().counter(ctx, realm.Identity)
	if err := cmp.Or(pairedErr, foundErr); err != nil || paired == found {
		return err
	}
	return errors.New("this realm was set up with another accounts database: correct persistence.account_connection_string, " +
		"or run `nexus migrate` if the realm has no characters yet")
}

func (db *DB) counter(ctx context.Context, name string) (int64, error) {
	var counter realm.Counter
	if err := db.Gorm(ctx).Take(&counter, "name = ?", name).Error; err != nil {
		return 0, fmt.Errorf("read the database's %s: %w", name, err)
	}
	return counter.Value, nil
}
