package realm

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"gorm.io/gorm/clause"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/models/realm"
	"github.com/nexus/nexus/repo"
)

// Within runs the rules inside the caller's transaction, past the queue, waiting for each key's lock.
// If work returns nil its changes are written, and they commit with tx.
func (s *Store) Within(tx repo.Tx, work func(*rules.Workspace) error) error {
	return s.within(tx, waitForLocks, work)
}

func (s *Store) within(tx repo.Tx, locking locking, work func(*rules.Workspace) error) error {
	w, source := s.newWorkspace(tx.Statement.Context, tx, locking, 1)
	w.Begin(api.NewOperation())
	err := work(w)
	// A failed read comes first: it makes rules refuse what they would have allowed.
	if err = cmp.Or(w.Err(), err); err != nil || locking == noLocks {
		return err
	}
	return tx.Send(source.writes(w))
}

// DryRun runs the rules as of one moment, and drops their changes. It takes no lock, so no save waits for it.
func (s *Store) DryRun(ctx context.Context, work func(repo.Tx, *rules.Workspace) error) error {
	return s.db.View(ctx, func(tx repo.Tx) error {
		return s.within(tx, noLocks, func(w *rules.Workspace) error { return work(tx, w) })
	})
}

// Import creates a character from the file with an id, unless the realm has had that file, and returns its key.
func (s *Store) Import(tx repo.Tx, file uuid.UUID, create *api.CreateCharacterRequest, reason string) (character int64, err error) {
	// This comes first, and waits for a racing import, so that a repeat is not told that its name is taken.
	record := &realm.Import{ID: file, At: tx.NowFunc()}
	switch first := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(record); {
	case first.Error != nil:
		return 0, first.Error
	case first.RowsAffected == 0:
		err := tx.Take(record).Error
		return 0, cmp.Or(err, api.Refuse(api.Code_OPERATION_REUSED, "file", "this realm has already imported the file, as character %d", record.CharacterID).Err())
	}
	err = s.Within(tx, func(w *rules.Workspace) error {
		id, refusal := w.Import(create, reason)
		character = id
		return refusal.Err()
	})
	if err != nil {
		return 0, err
	}
	return character, tx.Model(record).Update("character_id", character).Error
}

// Snapshot reads a key as of one moment, or returns nil. It goes past the queue and takes no lock, so it can show a stuck key.
func (s *Store) Snapshot(ctx context.Context, id int64) (snapshot *api.Snapshot, err error) {
	err = s.db.Holding(id).Pipeline(ctx, repo.Reading, func(sender repo.Sender) (*pgx.Batch, error) {
		find, reads, loader := &pgx.Batch{}, &pgx.Batch{}, newLoader(whole)
		if api.IsAccount(id) {
			wallets.Select(find, func(wallet *account.Wallet) { snapshot = loader.add(walletKey(wallet)) }, `WHERE account_id = $1`, id)
		} else {
			keys.Select(find, func(key *realm.Key) { snapshot = loader.add(key) }, `WHERE id = $1`, id)
		}
		err := sender.Send(find)
		loader.queue(reads)
		return reads, err
	})
	return snapshot, err
}
