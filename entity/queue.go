package entity

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/nexus/nexus/writebehind"
)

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
