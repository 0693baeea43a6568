package writebehind

import (
	"cmp"
	"errors"
)

// call names the method of the store that a job is waiting for.
type call int

const (
	commitCall call = iota
	loadCall
	abandonCall
	calls
)

func (j *job[W, A]) call() call {
	switch {
	case j.abandoned:
		return abandonCall
	case j.kind == Load:
		return loadCall
	default:
		return commitCall
	}
}

// pool names a group of workers.
type pool int

const (
	savePool pool = iota
	loadPool
	pools
)

// next returns the oldest job that a pool could start now, or nil.
func (s *sequencer[W, A]) next(p pool) *job[W, A] {
	if s.outage.paused {
		return nil
	}
	if p == loadPool {
		return s.ready[loadCall].first()
	}
	commit, abandon := s.ready[commitCall].first(), s.ready[abandonCall].first()
	if commit == nil || abandon != nil && abandon.id < commit.id {
		return abandon
	}
	return commit
}

// take starts a batch: jobs that want the same call, in arrival order. It returns
// nil if none can run. The batch must be given back to settle.
func (s *sequencer[W, A]) take(p pool) []*job[W, A] {
	first := s.next(p)
	if first == nil {
		return nil
	}
	limit := s.MaxBatch
	if p == loadPool {
		limit = s.MaxLoadBatch
	}
	limit = cmp.Or(first.batchLimit, limit)
	ready := &s.ready[first.call()]

	batch := make([]*job[W, A], 0, min(limit, s.jobs))
	room := s.MaxBatchBytes
	for len(batch) < limit {
		j := ready.first()
		// Jobs from a failed batch are not mixed with others, which they could fail too.
		if j == nil || j != first && j.bytes > room || j.batchLimit != first.batchLimit {
			break
		}
		j.leaveHeap()
		j.running = true
		room -= j.bytes
		batch = append(batch, j)
		s.readyFollowers(j)
	}
	for _, j := range batch {
		s.unreadyFollowers(j)
	}
	return batch
}

// readyFollowers makes ready, for this batch only, the jobs that now wait for
// nothing outside it. That is how a busy key commits many sets at a time.
func (s *sequencer[W, A]) readyFollowers(j *job[W, A]) {
	for _, p := range j.held() {
		if p.next == nil {
			continue
		}
		f := p.next.job
		f.following++
		if f.following == f.blocked && f.idle() && f.call() == j.call() {
			s.ready[f.call()].add(f, f.id)
		}
	}
}

// unreadyFollowers undoes readyFollowers for the jobs that the batch had no room for.
func (s *sequencer[W, A]) unreadyFollowers(j *job[W, A]) {
	for _, p := range j.held() {
		if p.next == nil {
			continue
		}
		f := p.next.job
		f.following = 0
		if f.heap != &s.backingOff {
			f.leaveHeap()
		}
	}
}

// settle takes back a batch with what the store said, and returns the
// answers that are now due.
func (s *sequencer[W, A]) settle(batch []*job[W, A], outcomes []Outcome[A], err error, now instant) (replies []reply[W, A]) {
	unavailable := errors.Is(err, ErrUnavailable)
	if unavailable {
		s.pause(err, now)
	} else {
		s.endOutage(now)
	}

	var failed []*job[W, A]
	for i, j := range batch {
		j.running, j.batchLimit = false, 0
		switch {
		case j.cancelled:
			s.remove(j)
		case unavailable:
			s.offer(j)
		case err != nil && len(batch) > 1:
			j.batchLimit = (len(batch) + 1) / 2
			s.offer(j)
		case err != nil:
			j.batchLimit = 1
			s.backOff(j, err, 0, now)
			failed = append(failed, j)
		case outcomes[i].Retry == nil:
			s.clearKeys(j)
			s.remove(j)
			replies = append(replies, reply[W, A]{j, outcomes[i].Answer})
		case errors.Is(outcomes[i].Retry, ErrBehind) && i > 0: // the first is behind nothing, and would spin
			s.offer(j)
		default:
			s.backOff(j, outcomes[i].Retry, outcomes[i].Stuck, now)
			failed = append(failed, j)
		}
	}
	// Only now is nothing running on these jobs' keys.
	for _, j := range failed {
		s.abandonOverdue(j, now)
	}
	return replies
}
