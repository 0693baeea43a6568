package writebehind

import (
	"container/list"
	"time"
)

// sequencer decides what may run. It has no I/O, clock, lock or randomness:
// work enters by submit, leaves by take and returns by settle, and time passes
// by advance.
type sequencer[W, A any] struct {
	Options
	merge func(waiting, arriving W) (W, int, bool)
	delay func(attempt int) time.Duration

	lastID         int64
	jobs           int
	oldest, newest *job[W, A]
	lanes          map[Key]*lane[W, A]
	tickets        map[Ticket]*job[W, A]

	bytes     int
	hostBytes map[int64]int

	ready      [calls]jobHeap[W, A] // by arrival
	backingOff jobHeap[W, A]        // by the end of the backoff
	retrying   list.List            // of jobs, by first failure

	stuck    map[Key]stuckPeriod
	forgetAt instant
	outage   outage
}

func newSequencer[W, A any](o Options, merge func(W, W) (W, int, bool), delay func(int) time.Duration) *sequencer[W, A] {
	return &sequencer[W, A]{
		Options:   o.withDefaults(),
		merge:     merge,
		delay:     delay,
		lanes:     map[Key]*lane[W, A]{},
		tickets:   map[Ticket]*job[W, A]{},
		hostBytes: map[int64]int{},
		stuck:     map[Key]stuckPeriod{},
	}
}

func (s *sequencer[W, A]) submit(set Set[W, A], now instant) (Ticket, error) {
	s.forgetIdleKeys(now)
	if j := s.mergeTarget(set); j != nil {
		if work, bytes, ok := s.merge(j.work, set.Work); ok {
			growth := bytes - j.bytes + callerOverhead
			if err := s.checkCaps(set.Keys, set.Host, growth); err != nil {
				return Ticket{}, err
			}
			j.work, j.bytes, j.merged = work, bytes, append(j.merged, set.Done)
			s.charge(j, growth)
			return Ticket{}, nil
		}
	}
	if err := s.checkCaps(set.Keys, set.Host, setCost(set.Bytes, len(set.Keys))); err != nil {
		return Ticket{}, err
	}

	j := s.add(set, now)
	switch {
	case j.kind == Load:
		s.tickets[Ticket{j.id}] = j
		return Ticket{j.id}, nil
	case j.kind == Transfer && s.behindOverdueSet(j, now):
		s.abandon(j)
	}
	return Ticket{}, nil
}

// mergeTarget returns the waiting save that set could merge into, or nil.
func (s *sequencer[W, A]) mergeTarget(set Set[W, A]) *job[W, A] {
	if set.Kind != Save || len(set.Keys) != 1 {
		return nil
	}
	if l := s.lanes[set.Keys[0]]; l != nil {
		if j := l.tail.job; j.kind == Save && len(j.places) == 1 && j.host == set.Host && !j.running {
			return j
		}
	}
	return nil
}

func (s *sequencer[W, A]) cancel(t Ticket) {
	if j := s.tickets[t]; j != nil {
		j.cancelled = true
		if !j.running {
			s.remove(j)
		}
	}
}

func (s *sequencer[W, A]) add(set Set[W, A], now instant) *job[W, A] {
	s.lastID++
	s.jobs++
	j := &job[W, A]{
		id: s.lastID, arrived: now, older: s.newest,
		kind: set.Kind, host: set.Host, work: set.Work, bytes: set.Bytes, done: set.Done,
	}
	if s.newest == nil {
		s.oldest = j
	} else {
		s.newest.newer = j
	}
	s.newest = j
	s.joinLanes(j, set.Keys)
	s.charge(j, j.cost())
	s.offer(j)
	return j
}

func (s *sequencer[W, A]) remove(j *job[W, A]) {
	j.leaveHeap()
	s.leaveLanes(j)
	s.charge(j, -j.cost())
	s.clearFailures(j)
	if j.kind == Load {
		delete(s.tickets, Ticket{j.id})
	}
	if j.older == nil {
		s.oldest = j.newer
	} else {
		j.older.newer = j.newer
	}
	if j.newer == nil {
		s.newest = j.older
	} else {
		j.newer.older = j.older
	}
	j.older, j.newer = nil, nil
	s.jobs--
}

// offer makes a job ready if nothing holds it back.
func (s *sequencer[W, A]) offer(j *job[W, A]) {
	if j.blocked == 0 && j.idle() {
		s.ready[j.call()].add(j, j.id)
	}
}
