package entity

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/repo"
)

// ErrOutcomeUnknown says that the reply to a commit was lost, and then the claim, whose row would
// have told what happened. Whoever claims the world next loads the truth.
var ErrOutcomeUnknown = errors.New("it may have committed")

// A job is a snapshot or a critical operation. Each is a save of the world's key, with a version of
// its own, so the key's row fences it and is also its receipt.
type job struct {
	world   *World
	version int64

	capture   func() error                     // on the loop; nil for a critical operation
	work      func(context.Context, *Tx) error // on a worker
	committed func()                           // on a worker; nil for a critical operation
	done      func(error)                      // on the loop

	tx      *Tx  // of the last attempt that ran the work
	inDoubt bool // that attempt may have committed
}

// attempt returns the job's answer, or why it must be tried again.
func (j *job) attempt(ctx context.Context) (answer, retry error) {
	var lost error
	ran := false
	err := j.world.store.database(Realm).Workers().TransactOnce(ctx, func(unit repo.Tx) error {
		covered, err := j.fence(unit)
		if err != nil || covered {
			lost = api.RefusalOf(err).Err()
			return err
		}
		j.tx.rolledBack()
		j.tx, j.inDoubt, ran = &Tx{unit: unit, side: Realm}, false, true
		return j.run(ctx)
	})
	switch code := repo.CodeOf(err); {
	case err == nil:
		j.settle()
		return nil, nil
	case lost != nil && j.inDoubt:
		return fmt.Errorf("%w: %w", ErrOutcomeUnknown, lost), nil
	case code == repo.OutcomeUnknown:
		j.inDoubt = true
		return nil, err
	case lost == nil && (!ran || code.Transient()):
		return nil, err
	}
	j.tx.rolledBack()
	return reveal(err), nil
}

// fence locks the world's key and raises its version, unless an earlier attempt already has.
func (j *job) fence(tx repo.Tx) (covered bool, err error) {
	w := j.world
	err = w.store.keys.Within(tx, func(keys *rules.Workspace) error {
		key := keys.Key(w.key)
		covered = key != nil && key.Version >= j.version
		return keys.Save(&api.SaveRequest{Key: w.key, Host: w.host, Epoch: w.epoch, Version: j.version}).Err()
	})
	return covered, err
}

// run turns a panic in the game's code into an answer, so that the rest of the world is still saved.
func (j *job) run(ctx context.Context) (err error) {
	defer func() {
		if bug := recover(); bug != nil {
			j.world.store.log.Error("a world's transaction panicked", "world", j.world.name, "panic", bug, "stack", string(debug.Stack()))
			err = fmt.Errorf("the transaction panicked: %v", bug)
		}
	}()
	return j.tx.run(func(tx *Tx) error { return j.work(ctx, tx) })
}

// settle brings what the world knows to be stored up to date with the commit.
func (j *job) settle() {
	if j.committed != nil {
		j.committed()
	}
	for _, source := range j.world.sources {
		source.forget(j.tx.touched[source.table()])
	}
}
