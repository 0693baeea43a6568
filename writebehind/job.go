package writebehind

import (
	"container/heap"
	"time"
)

// instant is a time, measured from the queue's start on the monotonic clock.
type instant = time.Duration

// job is a queued set, with any saves that have merged into it.
type job[W, A any] struct {
	id      int64 // rises in arrival order
	arrived instant
	kind    Kind
	host    int64
	work    W
	bytes   int
	done    func(A)
	merged  []func(A)

	places       []place[W, A]  // one per key
	onlyPlace    [1]place[W, A] // spares the usual job an allocation
	older, newer *job[W, A]     // among all jobs

	// blocked counts the lanes that the job does not head. While a batch is formed,
	// following counts those of them in which the job before it has joined.
	blocked, following int32

	heap *jobHeap[W, A] // where it waits for a worker or for its backoff, if anywhere
	rank int64
	slot int

	batchLimit int // set while it is suspected of failing a batch
	failures   *failures
	atFault    Key // why it was abandoned

	running, cancelled, abandoned bool
}

// held returns the places that the job has in lanes.
func (j *job[W, A]) held() []place[W, A] {
	if j.abandoned {
		return nil
	}
	return j.places
}

func (j *job[W, A]) keys() []Key {
	keys := make([]Key, len(j.places))
	for i, p := range j.places {
		keys[i] = p.key
	}
	return keys
}

// idle reports whether only the jobs before this one keep it from being ready.
func (j *job[W, A]) idle() bool { return !j.running && j.heap == nil }

// reply is an answer on its way to a job's callers.
type reply[W, A any] struct {
	job    *job[W, A]
	answer A
}

func (r reply[W, A]) deliver() {
	r.job.done(r.answer)
	for _, done := range r.job.merged {
		done(r.answer)
	}
}

// jobHeap holds jobs, lowest rank first. A job is in at most one.
type jobHeap[W, A any] []*job[W, A]

func (h *jobHeap[W, A]) add(j *job[W, A], rank int64) {
	j.rank = rank
	heap.Push(h, j)
}

// first returns nil when the heap is empty.
func (h *jobHeap[W, A]) first() *job[W, A] {
	if len(*h) == 0 {
		return nil
	}
	return (*h)[0]
}

func (j *job[W, A]) leaveHeap() {
	if j.heap != nil {
		heap.Remove(j.heap, j.slot)
	}
}

func (h *jobHeap[W, A]) Len() int           { return len(*h) }
func (h *jobHeap[W, A]) Less(a, b int) bool { return (*h)[a].rank < (*h)[b].rank }

func (h *jobHeap[W, A]) Swap(a, b int) {
	jobs := *h
	jobs[a], jobs[b] = jobs[b], jobs[a]
	jobs[a].slot, jobs[b].slot = a, b
}

func (h *jobHeap[W, A]) Push(x any) {
	j := x.(*job[W, A])
	j.heap, j.slot = h, len(*h)
	*h = append(*h, j)
}

func (h *jobHeap[W, A]) Pop() any {
	last := len(*h) - 1
	j := (*h)[last]
	(*h)[last], j.heap = nil, nil
	*h = (*h)[:last]
	return j
}
