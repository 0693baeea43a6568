package checker

import (
	"fmt"
	"maps"
)

// A Snapshot is what is stored at one moment.
type Snapshot struct {
	Keys map[int64]State
	// Applied says how many times the ledger has each transfer.
	Applied map[int64]int
	// LeftOut has the keys, by host, that were stuck for so long that a round was stored without them.
	LeftOut map[int64][]int64
}

// A Breach is a way to break a promise.
type Breach string

// The breaches.
const (
	Lost         Breach = "confirmed, but lost"
	AppliedTwice Breach = "applied twice"
	NotRefused   Breach = "refused, but applied"
	TwoWriters   Breach = "two writers"
	NeverWas     Breach = "a state that never was"
	NotConserved Breach = "not conserved"
	LostUpdate   Breach = "a lost update"
	NotOneMoment Breach = "not at one moment"
)

// Findings are the cases of each breach.
type Findings map[Breach][]string

type checker struct {
	*History
	first, last Snapshot
	findings    Findings
	played      map[int64]Goods // by session, the sum of its steps that lasted
}

// Check reports each way in which last is not what first and the history add up to.
func (h *History) Check(first, last Snapshot) Findings {
	c := &checker{h, first, last, Findings{}, map[int64]Goods{}}
	c.checkTransfers()
	c.checkSuccession()
	for _, t := range h.sessions {
		c.checkState(t.key, t.loaded, true)
	}
	for _, load := range h.loads {
		c.checkState(load.Key, *load.State, false)
		// A load of a later session's state comes from after a takeover.
		if s := load.State; load.Step > 0 && s.before(h.sessions[load.Session], load.Step) {
			c.report(Lost, "key %d was loaded at step %d of session %d, after step %d of session %d was saved", load.Key, s.Step, s.Session, load.Step, load.Session)
		}
	}
	c.checkUnclaimed()
	c.checkConservation()
	for host := range h.moments {
		c.checkOneMoment(host)
	}
	return c.findings
}

func (s State) before(t *session, step int64) bool {
	return s.Session == t.loaded.Session || s.Session == t.id && s.Step < step
}

func (c *checker) report(breach Breach, format string, args ...any) {
	c.findings[breach] = append(c.findings[breach], fmt.Sprintf(format, args...))
}

func (c *checker) checkTransfers() {
	for id, t := range c.transfers {
		switch times := c.last.Applied[id]; {
		case times > 1:
			c.report(AppliedTwice, "transfer %d is in the ledger %d times", id, times)
		case times == 0 && t.answer == Transferred:
			c.report(Lost, "transfer %d is not in the ledger", id)
		case times == 1 && t.answer == Refused:
			c.report(NotRefused, "transfer %d is in the ledger", id)
		}
	}
}

// checkSuccession follows each key back from its last state, through the state that each session loaded.
// A session that is not in that chain must have written nothing.
func (c *checker) checkSuccession() {
	for key, state := range c.last.Keys {
		if state.Session != 0 {
			c.checkState(key, state, true)
		}
		for t := c.sessions[state.Session]; t != nil && c.played[t.id] == nil; t = c.sessions[state.Session] {
			c.played[t.id] = Goods{}
			for _, step := range t.steps[:min(state.Step, int64(len(t.steps)))] {
				c.played[t.id].Add(step)
			}
			state = t.loaded
		}
	}
	for id, t := range c.sessions {
		if c.played[id] == nil && (t.saved > 0 || len(c.applied(t)) > 0) {
			c.report(TwoWriters, "session %d wrote key %d, whose last state does not descend from it", id, t.key)
		}
	}
}

func (c *checker) applied(t *session) (shares []Share) {
	for _, transfer := range t.transfers {
		if c.last.Applied[transfer.id] > 0 {
			shares = append(shares, transfer.shareOf(t.id))
		}
	}
	return shares
}

// checkState replays a session up to a state that was read. If it was read by a claim, the session
// must have been over, so the state must hold all that the session ever had confirmed.
func (c *checker) checkState(key int64, state State, over bool) {
	t := c.sessions[state.Session]
	if state.Session == 0 {
		c.compare(NeverWas, c.first.Keys[key].Goods, state.Goods, "key %d before any session", key)
		return
	}
	if t == nil || t.key != key || state.Step > int64(len(t.steps)) {
		c.report(NeverWas, "key %d never had a step %d of session %d", key, state.Step, state.Session)
		return
	}
	shares := c.applied(t)
	stamps := min(max(state.Goods[Stamps]-t.loaded.Goods[Stamps], 0), int64(len(shares)))
	if over && (state.Step < t.saved || stamps < int64(len(shares))) {
		c.report(Lost, "key %d was taken over at step %d with %d transfers, but session %d reached step %d with %d",
			key, state.Step, stamps, t.id, t.saved, len(shares))
	}
	want := Goods{}.Add(t.loaded.Goods)
	for _, step := range t.steps[:state.Step] {
		want.Add(step)
	}
	for _, share := range shares[:stamps] {
		if want.Add(share.Goods); share.Step > state.Step {
			c.report(NeverWas, "key %d has a transfer from step %d of session %d, but is at step %d", key, share.Step, t.id, state.Step)
		}
	}
	c.compare(NeverWas, want, state.Goods, "key %d at step %d of session %d", key, state.Step, t.id)
}

// checkUnclaimed checks the banks and parcels, which change by transfers alone.
func (c *checker) checkUnclaimed() {
	want := map[int64]Goods{}
	add := func(key int64, goods Goods) {
		if want[key] == nil {
			want[key] = Goods{}.Add(c.first.Keys[key].Goods)
		}
		want[key].Add(goods)
	}
	for key, state := range c.last.Keys {
		if state.Session == 0 {
			add(key, nil)
		}
	}
	for id := range c.last.Applied {
		if c.transfers[id] == nil {
			c.report(NeverWas, "nobody asked for transfer %d", id)
			continue
		}
		for _, share := range c.transfers[id].shares {
			if share.Session == 0 {
				add(share.Key, share.Goods)
			}
		}
	}
	for key, goods := range want {
		c.compare(NeverWas, goods, c.last.Keys[key].Goods, "unclaimed key %d", key)
	}
}

func (c *checker) checkConservation() {
	total := func(w Snapshot) Goods {
		sum := Goods{}
		for _, state := range w.Keys {
			sum.Add(state.Goods)
		}
		delete(sum, Stamps)
		delete(sum, Tally)
		return sum
	}
	want := total(c.first)
	for _, played := range c.played {
		want.Add(played)
	}
	c.compare(NotConserved, want, total(c.last), "the world")
}

func (c *checker) compare(breach Breach, want, got Goods, format string, args ...any) {
	if !maps.Equal(want, got) {
		if off := want.Negated().Add(got); len(off) == 1 && off[Tally] < 0 {
			breach = LostUpdate
		}
		c.report(breach, "%s is off by %v", fmt.Sprintf(format, args...), want.Negated().Add(got))
	}
}
