package writebehind

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// maxRetriesListed bounds Backlog.Retrying.
const maxRetriesListed = 32

// Backlog describes the work that is not yet answered.
type Backlog struct {
	// Sets counts waiting and running sets. Saves that have merged count as one.
	Sets int
	// Bytes is what counts against Options.TotalBytes.
	Bytes     int
	OldestAge time.Duration
	// Unavailable is the latest error, while work is waiting for the database.
	Unavailable error
	// RetryingSets counts the sets that have failed by themselves.
	RetryingSets int
	// Retrying lists the first few of them, longest failing first.
	Retrying []Retry
}

// Retry describes a set that keeps failing.
type Retry struct {
	Keys     []Key
	Attempts int
	Since    time.Time // of the first failure
	Err      error     // of the latest
}

// Backlog is cheap however much is queued.
func (q *Queue[W, A]) Backlog() Backlog {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.seq.backlog(q.start, q.now())
}

func (s *sequencer[W, A]) backlog(start time.Time, now instant) Backlog {
	if s.jobs == 0 {
		return Backlog{}
	}
	b := Backlog{
		Sets:         s.jobs,
		Bytes:        s.bytes,
		OldestAge:    now - s.oldest.arrived,
		Unavailable:  s.outage.err,
		RetryingSets: s.retrying.Len(),
	}
	for e := s.retrying.Front(); e != nil && len(b.Retrying) < maxRetriesListed; e = e.Next() {
		j := e.Value.(*job[W, A])
		t := j.failures
		b.Retrying = append(b.Retrying, Retry{Keys: j.keys(), Attempts: t.attempts, Since: start.Add(t.since), Err: t.err})
	}
	return b
}

// UnsavedError says that Drain gave up with work left.
type UnsavedError struct {
	// Keys are those with a write that was not confirmed, in ascending order.
	Keys []Key
}

func (e *UnsavedError) Error() string {
	if len(e.Keys) == 0 {
		return "gave up on the queue with work left, but no key unsaved"
	}
	return fmt.Sprintf("gave up on the queue with unsaved keys: %v", e.Keys)
}

// Drain stops intake, waits until all work is answered, and stops the workers.
// If ctx ends first, it cancels the workers' context and returns an *UnsavedError
// without waiting for the store, whose late answers are dropped.
func (q *Queue[W, A]) Drain(ctx context.Context) error {
	defer q.stop()
	defer q.timer.Stop()

	q.mu.Lock()
	q.closed = true
	q.wake()
	q.mu.Unlock()

	select {
	case <-q.finished:
	case <-ctx.Done():
	}
	if err := q.giveUp(); err != nil {
		return err
	}
	<-q.finished
	return nil
}

func (q *Queue[W, A]) giveUp() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.seq.jobs == 0 && !q.gaveUp {
		return nil
	}
	q.gaveUp = true
	q.wake()
	return &UnsavedError{Keys: q.seq.unsavedKeys()}
}

func (s *sequencer[W, A]) unsavedKeys() []Key {
	var keys []Key
	for j := s.oldest; j != nil; j = j.newer {
		if j.kind != Load {
			keys = append(keys, j.keys()...)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
