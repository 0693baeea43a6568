package writebehind

import (
	"context"
	"fmt"
	"slices"
)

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
	<-q.finished // at most the last answers are still being delivered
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
