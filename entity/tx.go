package entity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/entities"
)

// ErrTxEnded says that a transaction's handle was used after its function returned.
var ErrTxEnded = errors.New("the transaction has ended")

// A Tx is a transaction, which tables join with [Table.In]. It belongs to one goroutine.
// Once a write in it has failed it cannot commit, even if the error is ignored.
type Tx struct {
	store     *Store
	unit      repo.Tx
	side      Side
	ended     atomic.Bool
	failed    error
	broken    bool                        // a statement met an error, which may be one that a retry cures
	transient error                       // such an error, which no nested unit can make good
	undo      []func()                    // reverts changes to the game's values if it does not commit
	touched   map[*entities.Table][]int64 // what it wrote or deleted
}

// Transact runs work in one transaction on one side, and commits it if work returns nil.
// After a deadlock or a broken connection work runs again. If the reply to the commit is lost
// it does not, and [repo.CodeOf] the error is [repo.OutcomeUnknown].
func (s *Store) Transact(ctx context.Context, side Side, work func(*Tx) error) error {
	var tx *Tx
	err := s.database(side).Transact(ctx, func(unit repo.Tx) error {
		tx.rolledBack()
		tx = &Tx{store: s, unit: unit, side: side}
		return tx.run(work)
	})
	if err != nil {
		tx.rolledBack()
	}
	return unwrapGameError(err)
}

var errUndone = errors.New("a nested unit of work was undone")

// Transact runs work as a unit nested in this transaction, to any depth. If it returns an error or a write
// in it fails, its own writes are undone, and the transaction can go on. Otherwise they commit with the rest.
// It is never run again by itself: after a deadlock or a broken connection the whole transaction is.
func (tx *Tx) Transact(work func(*Tx) error) error {
	if tx.ended.Load() {
		return ErrTxEnded
	} else if tx.failed != nil {
		return tx.failed
	}
	broken, kept := tx.broken, len(tx.undo)
	var failure error
	err := tx.unit.Nest(func(repo.Tx) error {
		if failure = cmp.Or(work(tx), tx.failed); failure != nil {
			return errUndone
		}
		return nil
	})
	if err == nil {
		return nil
	}
	tx.undoAfter(kept)
	if tx.transient != nil || !errors.Is(err, errUndone) {
		tx.failed, tx.broken = cmp.Or(tx.transient, err), true
		return tx.failed
	}
	tx.failed, tx.broken = nil, broken
	return failure
}

func (tx *Tx) run(work func(*Tx) error) error {
	defer tx.ended.Store(true)
	err := work(tx)
	if err = cmp.Or(err, tx.failed); err != nil && !tx.broken && repo.CodeOf(err) == "" {
		return gameError{err}
	}
	return err
}

// A gameError wraps an error that is not the database's. An EOF or a timeout from the game's
// own code would otherwise pass for an outage, and a world would retry it for ever.
type gameError struct{ error }

func unwrapGameError(err error) error {
	if wrapped, ok := errors.AsType[gameError](err); ok {
		return wrapped.error
	}
	return err
}

func (tx *Tx) useTable(ctx context.Context, table boundTable, statements func() error) error {
	if !tx.ended.Load() && table.side != tx.side {
		return tx.fail(fmt.Errorf("%s is on the %s side, and this transaction is on the %s side", table.Type(), table.side, tx.side))
	}
	return tx.use(ctx, statements)
}

func (tx *Tx) use(ctx context.Context, statements func() error) error {
	switch {
	case tx.ended.Load():
		return ErrTxEnded
	case ctx.Err() != nil:
		return tx.fail(ctx.Err())
	}
	err := statements()
	tx.broken = tx.broken || err != nil && api.RefusalOf(err) == nil
	if tx.transient == nil && repo.IsTransient(err) {
		tx.transient = err
	}
	return err
}

// fail keeps the transaction from committing, if err is not nil.
func (tx *Tx) fail(err error) error {
	tx.failed = cmp.Or(tx.failed, err)
	return err
}

func (tx *Tx) touch(table *entities.Table, ids ...int64) {
	if tx.touched == nil {
		tx.touched = map[*entities.Table][]int64{}
	}
	tx.touched[table] = append(tx.touched[table], ids...)
}

func (tx *Tx) rolledBack() {
	if tx != nil {
		tx.undoAfter(0)
	}
}

func (tx *Tx) undoAfter(kept int) {
	for _, undo := range slices.Backward(tx.undo[kept:]) {
		undo()
	}
	tx.undo = tx.undo[:kept]
}
