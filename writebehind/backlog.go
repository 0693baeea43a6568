package writebehind

import "time"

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
		t := j.trouble
		b.Retrying = append(b.Retrying, Retry{Keys: j.keys(), Attempts: t.attempts, Since: start.Add(t.since), Err: t.err})
	}
	return b
}
