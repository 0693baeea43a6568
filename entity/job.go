package entity

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"golang.org/x/time/rate"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/writebehind"
)

// ErrOutcomeUnknown says that the reply to a commit was lost, and the claim ended before a retry
// could find out what happened. Whoever claims the world next loads what was stored.
var ErrOutcomeUnknown = errors.New("it may have committed")

// A job is a snapshot or a critical operation. Each is a save of the world's key, with a version of
// its own, so the key's row refuses it once the claim is lost, and shows whether it has committed.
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
	w := j.world
	err := w.store.database(w.options.Side).Workers().TransactOnce(ctx, func(unit repo.Tx) error {
		committed, err := w.keys.SaveWorld(unit, &api.SaveRequest{Key: w.key, Host: w.host, Epoch: w.epoch, Version: j.version})
		if err != nil || committed {
			lost = api.RefusalOf(err).Err()
			return err
		}
		j.tx.rolledBack()
		j.tx, j.inDoubt, ran = &Tx{store: w.store, unit: unit, side: w.options.Side}, false, true
		return j.run(ctx)
	})
	switch code := repo.CodeOf(err); {
	case err == nil:
		j.noteCommit()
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
	return unwrapGameError(err), nil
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

// noteCommit brings what the world knows to be stored up to date with the commit.
func (j *job) noteCommit() {
	if j.committed != nil {
		j.committed()
	}
	for _, source := range j.world.sources {
		source.forget(j.tx.touched[source.table()])
	}
}

type outcomes = []writebehind.Outcome[error]

// newQueue makes batches of one, since each job is a transaction of its own.
func newQueue(s *Store) *writebehind.Queue[*job, error] {
	return writebehind.New(&jobStore{warnings: rate.Sometimes{Interval: time.Second}}, writebehind.Options{
		SaveWorkers: s.config.Persistence.SaveWorkers, LoadWorkers: 1, MaxBatch: 1,
	})
}

// jobStore presents jobs to the queue. They are all of the kind Change.
type jobStore struct{ warnings rate.Sometimes }

func (s *jobStore) Commit(ctx context.Context, batch []*job) (outcomes, error) {
	j := batch[0]
	answer, retry := j.attempt(ctx)
	if retry != nil {
		s.warnings.Do(func() {
			j.world.store.log.Warn("a world's transaction failed, and is being retried", "world", j.world.name, "error", retry)
		})
	}
	return outcomes{{Answer: answer, Retry: retry}}, nil
}

func (*jobStore) Load(context.Context, []*job) (outcomes, error) { return nil, errors.ErrUnsupported }

func (*jobStore) Abandon(context.Context, []*job, []writebehind.Key) (outcomes, error) {
	return nil, errors.ErrUnsupported
}

func (*jobStore) Merge(_, _ *job) (*job, int, bool) { return nil, 0, false }
