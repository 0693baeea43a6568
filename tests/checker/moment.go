package checker

import "slices"

// checkOneMoment replays a barterer's host, and looks for a moment at which all its sessions had what is stored of them.
// It compares goods and not steps, since a claim that has lost what it gained need not be saved.
func (c *checker) checkOneMoment(host int64) {
	apart := map[int64]Goods{} // by session, how the moment differs from what is stored
	move := func(session int64, change Goods) {
		if slices.Contains(c.last.LeftOut[host], c.sessions[session].key) {
			return
		}
		if apart[session] = (Goods{}).Add(apart[session]).Add(change); len(apart[session]) == 0 {
			delete(apart, session)
		}
	}
	var gold, items int64 // how the stored totals have changed. An item has a new id after each hand-over.
	seen := map[int64]bool{}
	for _, share := range slices.Concat(c.moments[host]...) {
		if seen[share.Session] {
			continue
		}
		seen[share.Session] = true
		move(share.Session, c.played[share.Session].Negated())
		for good, amount := range c.played[share.Session] {
			if good == Gold {
				gold += amount
			} else {
				items += amount
			}
		}
	}
	if (gold != 0 || items != 0) && len(c.last.LeftOut[host]) == 0 {
		c.report(NotConserved, "the hand-overs of host %d have made %+d gold and %+d items", host, gold, items)
	}

	fewest := len(apart)
	for _, moment := range c.moments[host] {
		for _, share := range moment {
			move(share.Session, share.Goods)
		}
		fewest = min(fewest, len(apart))
	}
	if fewest > 0 {
		c.report(NotOneMoment, "at each of the %d moments of host %d, at least %d keys had other goods than are stored", len(c.moments[host]), host, fewest)
	}
}
