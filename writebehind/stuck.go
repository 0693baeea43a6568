package writebehind

import (
	"iter"
	"maps"
	"time"
)

// stuckMemory is how long a key with nothing queued is still thought stuck.
// Without it, each transfer of a stream would start the key's clock afresh.
const stuckMemory = 30 * time.Second

// stuckPeriod spans a key's failures since its last success.
type stuckPeriod struct{ since, latest instant }

// blamed yields the keys that a job's latest failure counts against.
func (j *job[W, A]) blamed() iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for _, p := range j.held() {
			if (j.kind != Transfer || p.key == j.failures.stuck) && !yield(p.key) {
				return
			}
		}
	}
}

// blame notes a job's failure against its keys, and returns when the longest
// trouble among the job and those keys began.
func (s *sequencer[W, A]) blame(j *job[W, A], now instant) instant {
	earliest := j.failures.since
	for key := range j.blamed() {
		period, known := s.stuck[key]
		if !known {
			period.since = now
		}
		period.latest = now
		s.stuck[key] = period
		earliest = min(earliest, period.since)
	}
	return earliest
}

// clearKeys notes that a job succeeded. A load that never failed proves nothing,
// since a locked row can still be read.
func (s *sequencer[W, A]) clearKeys(j *job[W, A]) {
	if len(s.stuck) == 0 || j.kind == Load && j.failures == nil {
		return
	}
	for _, p := range j.held() {
		if p.prev == nil {
			delete(s.stuck, p.key)
		}
	}
}

func (s *sequencer[W, A]) forgetIdleKeys(now instant) {
	if len(s.stuck) == 0 || now < s.forgetAt {
		return
	}
	s.forgetAt = now + stuckMemory/10
	maps.DeleteFunc(s.stuck, func(key Key, period stuckPeriod) bool {
		return s.lanes[key] == nil && now-period.latest > stuckMemory
	})
}

// busyAt is the deadline of trouble that began at since.
func (s *sequencer[W, A]) busyAt(since instant) instant {
	return max(since, s.outage.endedAt) + s.BusyAfter
}

func (s *sequencer[W, A]) overdue(key Key, now instant) bool {
	period, known := s.stuck[key]
	return known && s.outage.err == nil && now >= s.busyAt(period.since)
}

// behindOverdueSet reports whether a new transfer is behind a set that is overdue and
// will not give way. With no such set, trying it is how a free key is noticed.
func (s *sequencer[W, A]) behindOverdueSet(j *job[W, A], now instant) bool {
	for _, p := range j.places {
		if head := p.lane.head.job; head.failures != nil && head.kind != Transfer && s.overdue(p.key, now) {
			return true
		}
	}
	return false
}

// abandonOverdue takes out the transfers that are overdue after a job's failure.
func (s *sequencer[W, A]) abandonOverdue(j *job[W, A], now instant) {
	for key := range j.blamed() {
		if s.overdue(key, now) {
			s.abandonLane(s.lanes[key])
			if j.abandoned {
				return
			}
		}
	}
	if j.kind == Transfer && !j.abandoned && now >= s.busyAt(j.failures.since) {
		s.abandon(j)
	}
}

// abandonLane walks from the tail, so it passes only what came since last time.
func (s *sequencer[W, A]) abandonLane(l *lane[W, A]) {
	for p := l.tail; l.transfers > 0; {
		j := p.job
		p = p.prev
		if j.kind == Transfer {
			s.abandon(j)
		}
	}
}

func (s *sequencer[W, A]) abandon(j *job[W, A]) {
	for _, p := range j.places {
		if _, stuck := s.stuck[p.key]; stuck {
			j.atFault = p.key
		}
	}
	j.leaveHeap()
	s.leaveLanes(j)
	s.clearFailures(j)
	j.abandoned, j.batchLimit = true, 0
	s.offer(j)
}
