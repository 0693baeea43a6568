package repo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	mathrand "math/rand/v2"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/nexus/nexus/models/realm"
)

// roomNeeded is how much a trial writes to show that the disk is not full. A small row proves
// nothing, since it fits in a page that is there already.
const roomNeeded = 256 << 10

var errUndoTrial = errors.New("the trial is over")

// TryWriting returns an error if the database would fail anybody's save now. It stores nothing.
func (db *DB) TryWriting(ctx context.Context) error {
	if db.commitsStalled(ctx, stallLimit) {
		return writesFail(errStalled)
	}
	return db.tryWriting(ctx, roomNeeded)
}

// tryWriting writes a made-up character to the tables that saves, trades and pulses write, and
// rolls it back. No other work touches those rows, so what fails them is not one key's trouble.
func (db *DB) tryWriting(ctx context.Context, bytes int) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	id, name, now := math.MaxInt64-mathrand.Int64N(1<<60), rand.Text(), time.Now()
	noise := make([]byte, bytes) // which cannot be compressed
	_, _ = rand.Read(noise)      // never fails
	updated := []any{
		&realm.Host{ID: id, Name: name, StartedAt: now, LapsesAt: now},
		&realm.Key{ID: id, AccountID: id, Kind: realm.KindCharacter},
		&realm.Character{ID: id, AccountID: id, Name: name},
		&realm.Item{ID: id, HolderID: id, Count: 1, Definition: name},
		&realm.Component{Entry: realm.Entry{KeyID: id, Name: name}, Version: 1},
	}
	appended := []any{
		&realm.LedgerEntry{At: now, TargetID: id, Amount: 1, Kind: realm.LedgerCurrency, Asset: name},
		// Real receipts are small, so hardly any space lies free where PostgreSQL keeps a large one.
		&realm.Receipt{ID: uuid.New(), Answer: noise},
	}
	err := db.Workers().TransactOnce(ctx, func(tx Tx) error {
		for _, row := range append(updated, appended...) {
			if err := tx.Create(row).Error; err != nil {
				return err
			}
		}
		for _, row := range updated {
			if err := tx.Updates(row).Error; err != nil {
				return err
			}
		}
		return errUndoTrial
	})
	server, answered := errors.AsType[*pgconn.PgError](err)
	if errors.Is(err, errUndoTrial) || answered && aboutValues(server.Code) { // such as an operator's own constraint
		return nil
	}
	if classified, ok := errors.AsType[*Error](err); ok {
		err = classified.cause
	}
	return writesFail(err)
}

func writesFail(cause error) error {
	return &Error{Code: Unavailable, cause: fmt.Errorf("it takes no writes: %w", cause)}
}
