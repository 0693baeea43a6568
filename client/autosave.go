package client

import (
	"container/heap"
	"math/rand/v2"
	"time"
)

// alarmGrain gathers the autosaves of a loop that waits on Ready, which would else wake for each.
const alarmGrain = 5 * time.Millisecond

// SetSaveInterval changes the time between this claim's autosaves. 0 or less restores the host's.
func (c *Claim) SetSaveInterval(interval time.Duration) {
	if interval <= 0 {
		interval = c.host.options.SaveInterval
	}
	if c.Held() {
		c.host.autosaves.remove(c)
		c.host.autosaves.add(c, interval)
	}
}

func (h *Host) autosave() {
	s := &h.autosaves
	now := s.now()
	for len(s.claims) > 0 && s.claims[0].due <= now {
		c := s.claims[0]
		// Whole intervals keep the claims spread out, even after the loop has stalled.
		c.due += ((now-c.due)/c.interval + 1) * c.interval
		heap.Fix(&s.claims, 0)
		if c.leaving == 0 {
			c.save(true)
		}
	}
	s.setAlarm(now)
}

// A schedule knows which claim saves next. Its times count from start.
type schedule struct {
	start   time.Time
	claims  byDue
	alarm   *time.Timer
	alarmAt time.Duration
}

func (s *schedule) init(ready signal) {
	s.start = time.Now()
	s.alarm = time.AfterFunc(time.Hour, ready.raise)
	s.alarm.Stop()
}

func (s *schedule) now() time.Duration { return time.Since(s.start) }

// add starts a claim at a random point of its interval, so that a crowd does not save together.
func (s *schedule) add(c *Claim, interval time.Duration) {
	now := s.now()
	c.interval, c.due = interval, now+rand.N(interval)
	heap.Push(&s.claims, c)
	s.setAlarm(now)
}

func (s *schedule) remove(c *Claim) { heap.Remove(&s.claims, c.position) }

func (s *schedule) setAlarm(now time.Duration) {
	if len(s.claims) == 0 {
		return
	}
	if at := max(s.claims[0].due, now+alarmGrain); s.alarmAt <= now || at < s.alarmAt {
		s.alarmAt = at
		s.alarm.Reset(at - now)
	}
}

type byDue []*Claim

func (b byDue) Len() int           { return len(b) }
func (b byDue) Less(i, j int) bool { return b[i].due < b[j].due }

func (b byDue) Swap(i, j int) {
	b[i], b[j] = b[j], b[i]
	b[i].position, b[j].position = i, j
}

func (b *byDue) Push(claim any) {
	c := claim.(*Claim)
	c.position = len(*b)
	*b = append(*b, c)
}

func (b *byDue) Pop() any {
	last := len(*b) - 1
	c := (*b)[last]
	(*b)[last], *b = nil, (*b)[:last]
	return c
}
