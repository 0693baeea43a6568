package client

import "slices"

// A balance is the shadow of one currency. The key's true balance is the live one plus aside.
type balance struct {
	currency      string
	sent, aside   int64
	born, changed int64
}

func (c *Claim) diffBalances(s *stamp) (dirty map[string]int64) {
	found := 0
	for _, b := range c.balances {
		if _, ok := c.Currencies[b.currency]; ok {
			found++
		}
	}
	if found < len(c.Currencies) {
		for _, currency := range newNames(c.Currencies, c.balances, func(b balance) string { return b.currency }) {
			c.balances = append(c.balances, balance{currency: currency, born: s.version})
		}
	}
	kept := c.balances[:0]
	for _, b := range c.balances {
		amount := c.Currencies[b.currency] + b.aside
		if amount != b.sent {
			b.sent, b.changed = amount, s.version
		}
		if amount == 0 && b.aside == 0 && (s.neverStored(b.born) || b.changed <= s.base) {
			continue
		}
		if s.carries(b.changed) {
			dirty = orEmptyMap(dirty)
			dirty[b.currency] = amount
		}
		kept = append(kept, b)
	}
	c.balances = kept
	return dirty
}

// shadowOf finds a currency's shadow. born is the first version that can hold it, if it is new.
func (c *Claim) shadowOf(currency string, born int64) *balance {
	i := slices.IndexFunc(c.balances, func(b balance) bool { return b.currency == currency })
	if i < 0 {
		i, c.balances = len(c.balances), append(c.balances, balance{currency: currency, born: born})
	}
	return &c.balances[i]
}

// setAside takes an amount out of the game's reach. A negative one puts it back.
func (c *Claim) setAside(currency string, amount int64) {
	c.shadowOf(currency, c.version+1).aside += amount
	c.Currencies = orEmptyMap(c.Currencies)
	c.Currencies[currency] -= amount
}

// applyBalances adds what a transfer changed, and so keeps what the game did meanwhile.
func (c *Claim) applyBalances(stored map[string]int64) {
	c.Currencies = orEmptyMap(c.Currencies)
	for currency, amount := range stored {
		b := c.shadowOf(currency, c.version)
		c.Currencies[currency] += amount - b.sent
		b.sent, b.born = amount, min(b.born, c.version)
	}
}
