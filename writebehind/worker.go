package writebehind

import (
	"context"
	"fmt"
)

// work is a worker's loop. Like every method here but run and onTimer, it is entered
// with the lock held.
func (q *Queue[W, A]) work(ctx context.Context, p pool) {
	defer q.mu.Unlock()
	for !q.over() {
		batch := q.seq.take(p)
		if batch == nil {
			q.idle[p].Wait()
			continue
		}
		q.wake() // another worker, for what did not fit

		q.mu.Unlock()
		outcomes, err := q.run(ctx, batch)
		q.mu.Lock()

		if q.gaveUp {
			return
		}
		for _, reply := range q.seq.settle(batch, outcomes, err, q.now()) {
			reply.deliver()
		}
		q.setTimer()
		q.wake()
	}
}

// run calls the store. Nothing changes a running job's work, so it needs no lock.
func (q *Queue[W, A]) run(ctx context.Context, batch []*job[W, A]) (outcomes []Outcome[A], err error) {
	works := make([]W, len(batch))
	for i, j := range batch {
		works[i] = j.work
	}
	call, began := batch[0].call(), q.now()
	switch call {
	case loadCall:
		outcomes, err = q.store.Load(ctx, works)
	case abandonCall:
		stuck := make([]Key, len(batch))
		for i, j := range batch {
			stuck[i] = j.atFault
		}
		outcomes, err = q.store.Abandon(ctx, works, stuck)
	default:
		outcomes, err = q.store.Commit(ctx, works)
	}
	if err == nil && len(outcomes) != len(works) {
		err = fmt.Errorf("the store gave %d outcomes for %d sets", len(outcomes), len(works))
	}
	q.observe(Batch{Load: call == loadCall, Sets: len(works), Took: q.now() - began, Err: err})
	return outcomes, err
}

// over reports whether the workers should return.
func (q *Queue[W, A]) over() bool { return q.gaveUp || q.closed && q.seq.jobs == 0 }

func (q *Queue[W, A]) wake() {
	for p := range pools {
		if q.over() {
			q.idle[p].Broadcast()
		} else if q.seq.next(p) != nil {
			q.idle[p].Signal()
		}
	}
}

func (q *Queue[W, A]) wakeUnlessHeld() {
	if q.holds == 0 || q.closed {
		q.wake()
	}
}

func (q *Queue[W, A]) setTimer() {
	if at, ok := q.seq.nextWakeUp(); ok && !q.over() {
		q.timer.Reset(at - q.now())
	}
}

func (q *Queue[W, A]) onTimer() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.seq.advance(q.now())
	q.setTimer()
	q.wake()
}
