package writebehind

import (
	"context"
	"errors"
	"sync"
	"time"
)

// ErrClosed says that Drain has been called.
var ErrClosed = errors.New("the queue is closed")

// Queue runs sets on a Store. It is safe for concurrent use.
type Queue[W, A any] struct {
	store    Store[W, A]
	observe  func(Batch)
	start    time.Time
	stop     context.CancelFunc // of the workers' context
	finished chan struct{}      // closed when every worker has returned

	mu         sync.Mutex
	seq        *sequencer[W, A]
	idle       [pools]sync.Cond
	timer      *time.Timer // rings for seq.alarm
	holds      int
	replies    []reply[W, A]
	delivering bool
	closed     bool // to new sets
	gaveUp     bool // on the sets that remain
}

// New starts a queue's workers. Drain stops them.
func New[W, A any](store Store[W, A], o Options) *Queue[W, A] {
	o = o.withDefaults()
	ctx, stop := context.WithCancel(context.Background())
	q := &Queue[W, A]{
		store:    store,
		observe:  o.Observe,
		start:    time.Now(),
		stop:     stop,
		finished: make(chan struct{}),
		seq:      newSequencer[W, A](o, store.Merge, jitteredDelay),
	}
	q.idle[savePool].L, q.idle[loadPool].L = &q.mu, &q.mu
	q.timer = time.AfterFunc(time.Hour, q.ring)
	q.timer.Stop()

	var workers sync.WaitGroup
	for p, count := range [pools]int{savePool: o.SaveWorkers, loadPool: o.LoadWorkers} {
		for range count {
			// Each worker inherits the lock, so all are idle before the first Hold.
			q.mu.Lock()
			workers.Go(func() { q.work(ctx, pool(p)) })
		}
	}
	go func() {
		workers.Wait()
		close(q.finished)
	}()
	return q
}

// Submit queues a set and never waits for the store. Its error is ErrClosed, or
// wraps ErrFull and names the cap. It does not keep s.Keys.
func (q *Queue[W, A]) Submit(s Set[W, A]) (Ticket, error) {
	if s.Done == nil {
		s.Done = func(A) {}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return Ticket{}, ErrClosed
	}
	ticket, err := q.seq.submit(s, q.now())
	q.wakeUnlessHeld()
	return ticket, err
}

// Hold lets idle workers sleep until release, so that the sets submitted meanwhile
// form one batch. Any release wakes them: overlapping holds cannot starve the queue.
func (q *Queue[W, A]) Hold() (release func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.holds++
	held := true
	return func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		if held {
			held = false
			q.holds--
			q.wake()
		}
	}
}

// Cancel drops a load, or its result if it is running. It does nothing for other
// kinds, nor once the store has answered: Done may then still be on its way.
func (q *Queue[W, A]) Cancel(t Ticket) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.seq.cancel(t)
	q.wakeUnlessHeld()
}

func (q *Queue[W, A]) now() instant { return time.Since(q.start) }
