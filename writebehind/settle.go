package writebehind

import "errors"

// settle takes back a batch with what the store said, and appends to replies the
// answers that are now due.
func (s *sequencer[W, A]) settle(replies []reply[W, A], batch []*job[W, A], outcomes []Outcome[A], err error, now instant) []reply[W, A] {
	away := errors.Is(err, ErrUnavailable)
	if away {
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
		case away:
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
