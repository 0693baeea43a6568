package writebehind

import (
	"container/list"
	"math/rand/v2"
	"time"
)

const (
	firstDelay = 2 * time.Millisecond
	maxDelay   = time.Second
)

// jitteredDelay is the wait after a failed attempt, counting from 1.
func jitteredDelay(attempt int) time.Duration {
	ceiling := min(firstDelay<<min(attempt-1, 20), maxDelay)
	return ceiling - rand.N(ceiling/2)
}

// failures is the record of a job that has failed by itself.
type failures struct {
	attempts int
	since    instant
	err      error
	stuck    Key
	entry    *list.Element // in sequencer.retrying
}

// outage is what the sequencer knows of the database being away.
type outage struct {
	err      error // nil while the database is reachable
	attempts int
	paused   bool
	resumeAt instant
	endedAt  instant
}

// backOff makes a job that has failed wait. It keeps its place in its lanes.
func (s *sequencer[W, A]) backOff(j *job[W, A], err error, stuck Key, now instant) {
	if j.failures == nil {
		j.failures = &failures{since: now, entry: s.retrying.PushBack(j)}
	}
	t := j.failures
	t.attempts, t.err, t.stuck = t.attempts+1, err, stuck

	due := now + s.delay(t.attempts)
	// Only a failure abandons transfers, so have one ready for the deadline.
	if deadline := s.busyAt(s.blame(j, now)); deadline > now {
		due = min(due, deadline)
	}
	s.backingOff.add(j, int64(due))
}

func (s *sequencer[W, A]) clearFailures(j *job[W, A]) {
	if j.failures != nil {
		s.retrying.Remove(j.failures.entry)
		j.failures = nil
	}
}

// pause stops all batches for a while. Workers that fail together count once.
func (s *sequencer[W, A]) pause(err error, now instant) {
	o := &s.outage
	o.err = err
	if !o.paused {
		o.attempts++
		o.paused, o.resumeAt = true, now+s.delay(o.attempts)
	}
}

func (s *sequencer[W, A]) endOutage(now instant) {
	if s.outage.err != nil {
		s.outage = outage{endedAt: now}
	}
}

// advance ends the pause and the backoffs that are due.
func (s *sequencer[W, A]) advance(now instant) {
	if s.outage.resumeAt <= now {
		s.outage.paused = false
	}
	for j := s.backingOff.first(); j != nil && instant(j.rank) <= now; j = s.backingOff.first() {
		j.leaveHeap()
		s.offer(j)
	}
}

// nextWakeUp says when advance can next let something run.
func (s *sequencer[W, A]) nextWakeUp() (at instant, ok bool) {
	if s.outage.paused {
		return s.outage.resumeAt, true
	}
	if j := s.backingOff.first(); j != nil {
		return instant(j.rank), true
	}
	return 0, false
}
