// Package history saves, reads, restores and prunes the points of characters' histories, and reads and prunes the ledger.
// A point is a copy of a character, with its place in the ledger.
package history

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// Load queues the statements that read keys whole. The snapshots, by key, are filled once the batch has run.
type Load func(batch *pgx.Batch, keys ...*realm.Key) map[int64]*api.Snapshot

// A Store is the history of one realm's characters.
type Store struct {
	db              *repo.DB
	load            Load
	ledgerRetention time.Duration
	logouts         logoutQueue
}

// NewStore returns the history of a realm that keeps its ledger for so long.
func NewStore(db *repo.DB, load Load, ledgerRetention time.Duration) *Store {
	return &Store{db: db, load: load, ledgerRetention: ledgerRetention}
}
