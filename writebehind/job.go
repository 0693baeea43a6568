package writebehind

import "time"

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
	trouble    *trouble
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
