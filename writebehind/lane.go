package writebehind

import (
	"errors"
	"fmt"
)

// lane is one key's queue. It exists only while it has jobs.
type lane[W, A any] struct {
	head, tail *place[W, A]
	bytes      int
	transfers  int
}

// place is a job's position in one lane.
type place[W, A any] struct {
	key        Key
	job        *job[W, A]
	lane       *lane[W, A]
	prev, next *place[W, A]
}

// joinLanes puts a job at the tail of each of its keys.
func (s *sequencer[W, A]) joinLanes(j *job[W, A], keys []Key) {
	j.places = j.onlyPlace[:0]
	if len(keys) > 1 {
		j.places = make([]place[W, A], 0, len(keys))
	}
	for _, key := range keys {
		l := s.lanes[key]
		if l == nil {
			l = new(lane[W, A])
			s.lanes[key] = l
		} else if l.tail.job == j {
			continue // a repeated key would wait for itself
		}
		j.places = append(j.places, place[W, A]{key: key, job: j, lane: l, prev: l.tail})
		p := &j.places[len(j.places)-1]
		if l.tail == nil {
			l.head = p
		} else {
			l.tail.next = p
			j.blocked++
		}
		l.tail = p
		if j.kind == Transfer {
			l.transfers++
		}
	}
}

// leaveLanes frees a job's keys, wherever it stands, for the jobs behind it.
func (s *sequencer[W, A]) leaveLanes(j *job[W, A]) {
	cost := j.cost()
	for i := range j.held() {
		p := &j.places[i]
		l := p.lane
		l.bytes -= cost
		if j.kind == Transfer {
			l.transfers--
		}
		if p.next == nil {
			l.tail = p.prev
		} else {
			p.next.prev = p.prev
		}
		switch {
		case p.prev != nil:
			p.prev.next = p.next
		case p.next != nil:
			l.head = p.next
			p.next.job.blocked--
			s.offer(p.next.job)
		default:
			delete(s.lanes, p.key)
		}
		p.lane, p.prev, p.next = nil, nil, nil
	}
	j.blocked = 0
}

// ErrFull says that a set would pass a cap. Nothing was queued: send it again later.
var ErrFull = errors.New("the queue is full")

// The bytes counted for the queue's own bookkeeping, so that tiny sets cannot fill memory unnoticed.
const (
	jobOverhead    = 256
	keyOverhead    = 96
	callerOverhead = 96 // for each save that has merged: its Done is kept
)

func setCost(bytes, keys int) int { return bytes + jobOverhead + keys*keyOverhead }

func (j *job[W, A]) cost() int {
	return setCost(j.bytes, len(j.places)) + len(j.merged)*callerOverhead
}

// checkCaps says whether there is room for cost more bytes.
func (s *sequencer[W, A]) checkCaps(keys []Key, host int64, cost int) error {
	passes := func(used, limit int) bool { return used > 0 && cost > 0 && used+cost > limit }
	for _, key := range keys {
		if l := s.lanes[key]; l != nil && passes(l.bytes, s.KeyBytes) {
			return fmt.Errorf("%w: key %d is at its cap of %d bytes", ErrFull, key, s.KeyBytes)
		}
	}
	if passes(s.hostBytes[host], s.HostBytes) {
		return fmt.Errorf("%w: host %d is at its cap of %d bytes", ErrFull, host, s.HostBytes)
	}
	if passes(s.bytes, s.TotalBytes) {
		return fmt.Errorf("%w: the total is at its cap of %d bytes", ErrFull, s.TotalBytes)
	}
	return nil
}

// charge counts cost, which may be negative, against all of a job's caps.
func (s *sequencer[W, A]) charge(j *job[W, A], cost int) {
	for _, p := range j.places {
		if p.lane != nil {
			p.lane.bytes += cost
		}
	}
	s.bytes += cost
	if used := s.hostBytes[j.host] + cost; used == 0 {
		delete(s.hostBytes, j.host)
	} else {
		s.hostBytes[j.host] = used
	}
}
