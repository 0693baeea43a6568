package client

import (
	"cmp"
	"math"
	"time"
)

// alarmGrain gathers the autosaves of a loop that waits on Ready, which would else wake for each.
const alarmGrain = 10 * time.Millisecond

// fewSaves is how many snapshots no Poll would notice.
const fewSaves = 50

// A schedule knows when each claim's next autosave is, and when changed goods are next saved.
type schedule struct {
	claims []*Claim
	times  []time.Duration // of each claim. They lie side by side, so looking at all is quicker than a heap.
	due    []*Claim
	added  uint64

	now, nextClaim, lastGoods, nextGoods time.Duration
}

// SetSaveInterval changes the time between this claim's autosaves. 0 or less restores the host's.
func (c *Claim) SetSaveInterval(interval time.Duration) {
	if c.Held() {
		c.host.schedule.remove(c)
		c.host.schedule.add(c, cmp.Or(max(interval, 0), c.host.options.SaveInterval), c.host.link.now())
		c.host.link.wake(c.host.schedule.next())
	}
}

// add spreads claims over their interval by the golden ratio, so that a crowd does not save together.
func (s *schedule) add(c *Claim, interval, now time.Duration) {
	s.added++
	_, phase := math.Modf(float64(s.added) * math.Phi)
	at := now + time.Duration(phase*float64(interval))
	if len(s.claims) == 0 || at < s.nextClaim {
		s.nextClaim = at
	}
	c.interval, c.position = interval, len(s.claims)
	s.claims, s.times = append(s.claims, c), append(s.times, at)
}

func (s *schedule) remove(c *Claim) {
	last := len(s.claims) - 1
	s.claims[last].position = c.position
	s.claims[c.position], s.times[c.position] = s.claims[last], s.times[last]
	s.claims[last] = nil
	s.claims, s.times = s.claims[:last], s.times[:last]
}

// advance notes the autosaves that are due, and reports whether changed goods are.
func (s *schedule) advance(now time.Duration) bool {
	if s.now = now; now >= s.nextClaim {
		s.nextClaim = math.MaxInt64
		for i, at := range s.times {
			if at <= now {
				c := s.claims[i]
				// Whole intervals keep the claims spread out, even after the loop has stalled.
				at += ((now-at)/c.interval + 1) * c.interval
				s.times[i] = at
				s.makeDue(c)
			}
			s.nextClaim = min(s.nextClaim, max(at, now+alarmGrain))
		}
	}
	return now >= s.nextGoods
}

func (s *schedule) makeDue(c *Claim) { s.due = append(s.due, c) }

func (s *schedule) takeDue() (due []*Claim) {
	due, s.due = s.due, nil
	return due
}

// goodsSaved sets when changed goods are next saved. All of them are saved in one Poll, so a busy host does it sooner than
// it must, to keep each Poll short. That is no use if mostly the same claims change each time.
func (s *schedule) goodsSaved(saved []*snapshot, interval time.Duration) {
	fresh, again := 0, 0
	for _, snapshot := range saved {
		if c := snapshot.claim; snapshot.save.ChangesGoods() {
			if c.goodsSavedAt == s.lastGoods {
				again++
			} else {
				fresh++
			}
			c.goodsSavedAt = s.now
		}
	}
	wait := interval
	if fresh > max(again, fewSaves/4) {
		toGatherFew := float64(s.now-s.lastGoods) * float64(max(len(s.claims)/100, fewSaves)) / float64(fresh)
		wait = max(interval/10, time.Duration(min(toGatherFew, float64(interval))))
	}
	s.lastGoods, s.nextGoods = s.now, s.now+wait
}

func (s *schedule) next() time.Duration { return min(s.nextClaim, s.nextGoods) }
