package repo

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/nexus/nexus/models/realm"
)

// TakeIDs reserves count ids and returns the first.
//
// The counter is a row, not a sequence: a row's update is durable once confirmed, while a bare
// nextval can repeat after a crash, and a row steps by any size without DDL.
func (db *DB) TakeIDs(ctx context.Context, count int64) (first int64, err error) {
	if count < 1 { // it would wind the counter back
		return 0, fmt.Errorf("take a block of ids: its size must be at least 1, not %d", count)
	}
	seen, found := db.progress.latest(), milestone{}
	err = db.Urgent().Transact(ctx, func(tx Tx) error {
		var marked bool
		err := tx.Raw(`UPDATE realm.counters SET value = value + ? WHERE name = ?
			RETURNING OLD.value, `+recoveredAt+`, (SELECT value = 0 FROM realm.counters WHERE name = ?)`, count, realm.NextID, realm.Home).
			Row().Scan(&found.nextID, &found.recoveredAt, &marked)
		if err == nil && (marked || found.before(seen)) {
			return ErrRewound
		}
		return err
	})
	if errors.Is(err, ErrRewound) && !db.Rewound() {
		err = db.MarkRewound(ctx)
	}
	if err != nil {
		return 0, fmt.Errorf("take a block of ids: %w", err)
	}
	db.progress.reach(milestone{found.recoveredAt, found.nextID + count})
	return found.nextID, nil
}

// IDs hands out ids from memory, and takes the next block in the background once under half is left.
type IDs struct {
	db   *DB
	size int64

	mu          sync.Mutex
	next, end   int64
	recoveredAt int64      // of the history that they are from
	refill      chan block // nil unless a block is on its way
}

type block struct {
	first int64
	err   error
}

// NewIDs takes the first block.
func NewIDs(ctx context.Context, db *DB, size int) (*IDs, error) {
	first, err := db.TakeIDs(ctx, int64(size))
	if err != nil {
		return nil, err
	}
	return &IDs{db: db, size: int64(size), next: first, end: first + int64(size), recoveredAt: db.progress.latest().recoveredAt}, nil
}

// LazyIDs leaves the first block until an id is wanted.
func LazyIDs(db *DB, size int) *IDs { return &IDs{db: db, size: int64(size)} }

// Next returns an id that was never returned before. It waits only if the next block is late.
func (ids *IDs) Next(ctx context.Context) (int64, error) {
	ids.mu.Lock()
	defer ids.mu.Unlock()
	// Ids of a history that was lost may have been handed out again before the recovery.
	if now := ids.db.progress.latest().recoveredAt; now != ids.recoveredAt {
		if ids.recoveredAt != 0 {
			ids.next, ids.end, ids.refill = 0, 0, nil
		}
		ids.recoveredAt = now
	}
	if ids.refill == nil && 2*(ids.end-ids.next) < ids.size {
		refill := make(chan block, 1)
		ids.refill = refill
		go func() {
			first, err := ids.db.TakeIDs(context.WithoutCancel(ctx), ids.size)
			refill <- block{first, err}
		}()
	}
	if ids.next == ids.end {
		select {
		case <-ctx.Done():
			return 0, ctx.Err()
		case taken := <-ids.refill:
			ids.refill = nil
			if taken.err != nil { // perhaps in an outage that is long over
				taken.first, taken.err = ids.db.TakeIDs(ctx, ids.size)
			}
			if taken.err != nil {
				return 0, taken.err
			}
			ids.next, ids.end = taken.first, taken.first+ids.size
		}
	}
	ids.next++
	return ids.next - 1, nil
}
