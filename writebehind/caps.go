package writebehind

import (
	"errors"
	"fmt"
)

// ErrFull says that a set would pass a cap. Nothing was queued: send it again later.
var ErrFull = errors.New("the queue is full")

// What bookkeeping is charged, so that tiny sets cannot fill memory unnoticed.
const (
	jobOverhead    = 256
	keyOverhead    = 96
	callerOverhead = 96 // for each save that has merged: its Done lives on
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
