// Package realm is the repository of keys: characters, guilds, plots, parcels, wallets and worlds.
//
// A batch of requests commits in three steps. Its keys are locked and what it touches is read;
// package rules decides each request in memory; and the difference is written with a few
// set-based statements. So a refusal costs the batch nothing, and a key may occur in it many times.
package realm

import (
	"context"
	"errors"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/names"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/history"
)

// ErrLocked is why a request must be tried again: another transaction holds one of its keys.
var ErrLocked = errors.New("another transaction holds the key's row")

// An Outcome is what became of one request of a batch. Exactly one of the first three fields is set.
type Outcome struct {
	// Answer says "later" if the caller's reply has no room. The work has then not been done, and is to be queued again.
	Answer *api.Answer
	// Stuck is a key that another transaction holds. The request must be tried again.
	Stuck int64
	// Behind says that the request was not tried, because it shares a key with one that must be, or the batch is full.
	Behind bool
	// Cause, beside Stuck, is why the key is out of reach if not for a lock.
	Cause error
	// Reply, beside an empty Answer, is a round's.
	Reply *api.SyncResponse
}

// Store reads and writes keys.
type Store struct {
	History *history.Store
	Stuck   StuckKeys

	db         *repo.DB
	ids        *repo.IDs
	options    rules.Options
	accounts   *Store // nil unless they have a database of their own
	signingKey []byte // of cursors

	messageLimits messageLimits
}

// NewStore returns a store, which has taken its first block of ids.
func NewStore(ctx context.Context, db *repo.DB, c config.Config) (*Store, error) {
	ids, err := repo.NewIDs(ctx, db, c.Persistence.IDBlockSize)
	if err != nil {
		return nil, err
	}
	s := newStore(db, ids, c)
	// All nodes share the realm's identity, a restore keeps it, and no call reveals it.
	identity, err := repo.Scan[string](ctx, db, `SELECT value::text FROM realm.counters WHERE name = ?`, realm.Identity)
	s.signingKey = []byte(identity)
	return s, err
}

// NewForCommand returns a store for a short-lived command, which takes ids only if it turns out to need them.
func NewForCommand(db *repo.DB, c config.Config) *Store {
	return newStore(db, repo.LazyIDs(db, c.Persistence.IDBlockSize), c)
}

func newStore(db *repo.DB, ids *repo.IDs, c config.Config) *Store {
	var accounts *Store
	if db.SharesAccounts() {
		accounts = NewForCommand(db.Accounts(), c)
	}
	return &Store{
		db: db, ids: ids, accounts: accounts, History: history.NewStore(db, loadWhole, c.Persistence.LedgerRetention),
		options: rules.Options{
			Slots: c.Characters.Slots, OneOnline: c.Characters.OneOnline, Lease: c.Hosts.Lease,
			Names: names.Rules{MinLength: c.Characters.NameMinLength, MaxLength: c.Characters.NameMaxLength, Spaces: c.Characters.NameSpaces},
		},
	}
}
