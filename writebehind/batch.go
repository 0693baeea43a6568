package writebehind

import "cmp"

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
		// Suspects keep to themselves, so that they cannot fail the innocent again.
		if j == nil || j != first && j.bytes > room || j.batchLimit != first.batchLimit {
			break
		}
		j.leaveHeap()
		j.running = true
		room -= j.bytes
		batch = append(batch, j)
		s.inviteFollowers(j)
	}
	for _, j := range batch {
		s.dismissFollowers(j)
	}
	return batch
}

// inviteFollowers makes ready, for this batch only, the jobs that now wait for
// nothing outside it. That is how a busy key commits many sets at a time.
func (s *sequencer[W, A]) inviteFollowers(j *job[W, A]) {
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

// dismissFollowers withdraws the invitations that the batch had no room for.
func (s *sequencer[W, A]) dismissFollowers(j *job[W, A]) {
	for _, p := range j.held() {
		if p.next == nil {
			continue
		}
		f := p.next.job
		f.following = 0
		if f.heap != &s.resting {
			f.leaveHeap()
		}
	}
}
