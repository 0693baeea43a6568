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

	mu     sync.Mutex
	seq    *sequencer[W, A]
	idle   [pools]sync.Cond
	timer  *time.Timer // fires at seq.nextWakeUp
	holds  int
	closed bool // to new sets
	gaveUp bool // on the sets that remain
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
	q.timer = time.AfterFunc(time.Hour, q.onTimer)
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
// kinds, nor once Done has been called.
func (q *Queue[W, A]) Cancel(t Ticket) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.seq.cancel(t)
	q.wakeUnlessHeld()
}

func (q *Queue[W, A]) now() instant { return time.Since(q.start) }

// Options tunes a Queue. A field that is not positive takes its default.
type Options struct {
	SaveWorkers   int // 2
	LoadWorkers   int // 2
	MaxBatch      int // sets in a save batch: 1024
	MaxLoadBatch  int // sets in a load batch: 128
	MaxBatchBytes int // bytes in a batch of several sets: 8 MiB
	KeyBytes      int // bytes queued for one key: 32 MiB
	HostBytes     int // bytes queued by one host: 128 MiB
	TotalBytes    int // bytes queued in all: 256 MiB

	// BusyAfter is how long a key is stuck before its transfers are abandoned: 2 s.
	BusyAfter time.Duration
	// Observe, if set, is told of every batch. Workers call it concurrently.
	Observe func(Batch)
}

// Batch describes one finished call to the store.
type Batch struct {
	Load bool
	Sets int
	Took time.Duration
	Err  error
}

func (o Options) withDefaults() Options {
	setDefault(&o.SaveWorkers, 2)
	setDefault(&o.LoadWorkers, 2)
	setDefault(&o.MaxBatch, 1024)
	setDefault(&o.MaxLoadBatch, 128)
	setDefault(&o.MaxBatchBytes, 8<<20)
	setDefault(&o.KeyBytes, 32<<20)
	setDefault(&o.HostBytes, 128<<20)
	setDefault(&o.TotalBytes, 256<<20)
	setDefault(&o.BusyAfter, 2*time.Second)
	if o.Observe == nil {
		o.Observe = func(Batch) {}
	}
	return o
}

func setDefault[T int | time.Duration](field *T, value T) {
	if *field <= 0 {
		*field = value
	}
}
