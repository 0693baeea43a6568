package client

import (
	"slices"
	"strings"
	"time"

	"github.com/nexus/nexus/api"
)

// A claim remembers its saved state: what nexus has. A snapshot is how the live state differs from that, with what
// transfers have set aside counted in. Only a save that is done advances the saved state.

// A snapshot shares nothing with the live state, so the game plays on while it travels.
type snapshot struct {
	claim       *Claim
	save        api.SaveRequest
	data        api.Data
	removed     api.Removed
	items       []itemSnapshot
	fingerprint uint64 // of the live items
	autosave    bool   // nobody has asked for it
	done        bool
	refusal     *api.Refusal
	taken       time.Duration
}

// A balance is the saved state of one currency. The key's true balance is the live one plus aside.
type balance struct {
	currency     string
	saved, aside int64
}

func (c *Claim) parts() *api.Data {
	return &api.Data{State: c.State, Components: c.Components, IndexEntries: c.IndexEntries}
}

func (c *Claim) snapshot() *snapshot {
	s := &snapshot{claim: c, taken: c.host.schedule.now}
	s.save.Key, s.save.Epoch, s.save.Data, s.save.Removed = c.key, c.epoch, &s.data, &s.removed
	api.Diff(&s.save, c.parts(), c.saved)
	for currency, amount := range c.changedBalances {
		s.data.Currencies = orEmptyMap(s.data.Currencies)
		s.data.Currencies[currency] = amount
	}
	itemGoods := c.Items.snapshot(s)
	goods := itemGoods || len(s.data.Currencies) > 0 || slices.ContainsFunc(s.removed.Components, c.host.isGoods)
	for name, component := range s.data.Components {
		goods = goods || c.host.isGoods(name)
		if component.GetRevision() != 0 { // It means nothing on a claim.
			component.Revision = 0
			c.Components[name] = component.CloneVT()
		}
	}
	s.save.NoGoods = !goods && s.save.ChangesGoods()
	if s.removed.SizeVT() == 0 {
		s.save.Removed = nil
	}
	return s
}

// settle advances the claim's saved state, unless the save was refused or is for later.
func (s *snapshot) settle(later bool) {
	c := s.claim
	if s.done = !later && s.refusal == nil; !s.done {
		c.overdue = c.overdue || later
		return
	}
	api.Apply(&s.save, c.saved)
	for currency, amount := range s.data.Currencies {
		c.balance(currency).saved = amount
	}
	c.Items.settle(s)
	c.trouble, c.reported = nil, ""
}

// report ends the snapshot, and tells the game of one that no request asked for.
func (s *snapshot) report() {
	c, h := s.claim, s.claim.host
	switch {
	case !c.held:
	case s.refusal.GetCode() == api.Code_CLAIM_LOST || s.refusal != nil && c.doubted != nil:
		c.heardLost(s.refusal)
	case !s.autosave:
	case s.done:
		h.emit(Saved{Claim: c, Took: h.link.now() - s.taken})
	case s.refusal != nil && s.refusal.Error() != c.reported: // Changed goods are tried every second, and once is enough to hear of it.
		c.trouble, c.reported = s.refusal, s.refusal.Error()
		h.emit(Refused{Claim: c, Refusal: s.refusal})
	}
	c.inFlight = nil
}

// apply adds what a transfer did to the live and the saved state alike, and so keeps what the game did meanwhile.
func (c *Claim) apply(effect *api.Effect) {
	c.Currencies = orEmptyMap(c.Currencies)
	for currency, stored := range effect.Currencies {
		b := c.balance(currency)
		c.Currencies[currency] += stored - b.saved
		b.saved = stored
	}
	c.Items.apply(effect)
	c.applyComponents(effect)
}

func (c *Claim) balance(currency string) *balance {
	i := slices.IndexFunc(c.balances, func(b balance) bool { return b.currency == currency })
	if i < 0 {
		i, c.balances = len(c.balances), append(c.balances, balance{currency: currency})
	}
	return &c.balances[i]
}

// setAside takes an amount out of the game's reach. A negative one puts it back.
func (c *Claim) setAside(currency string, amount int64) {
	c.balance(currency).aside += amount
	c.Currencies = orEmptyMap(c.Currencies)
	c.Currencies[currency] -= amount
}

// changedBalances yields the true balances that differ from the saved ones. It looks the known
// currencies up, which is several times quicker than walking the map.
func (c *Claim) changedBalances(yield func(currency string, amount int64) bool) {
	known := 0
	for _, b := range c.balances {
		live, present := c.Currencies[b.currency]
		if present {
			known++
		}
		if live+b.aside != b.saved && !yield(b.currency, live+b.aside) {
			return
		}
	}
	if known == len(c.Currencies) {
		return
	}
	for currency, amount := range c.Currencies {
		if amount != 0 && !slices.ContainsFunc(c.balances, func(b balance) bool { return b.currency == currency }) && !yield(currency, amount) {
			return
		}
	}
}

// goodsChanged reports whether the claim's goods differ from the saved ones. It runs for every claim each second.
func (c *Claim) goodsChanged() bool {
	for range c.changedBalances {
		return true
	}
	if len(c.Components)+len(c.saved.Components) > 0 {
		for name, component := range c.Components {
			if saved, had := c.saved.Components[name]; c.host.isGoods(name) && (!had || !orEmpty(component).EqualVT(orEmpty(saved))) {
				return true
			}
		}
		for name := range c.saved.Components {
			if _, has := c.Components[name]; !has && c.host.isGoods(name) {
				return true
			}
		}
	}
	return c.Items.goodsChanged()
}

func (h *Host) isGoods(component string) bool {
	return !slices.ContainsFunc(h.options.NotGoods, func(prefix string) bool { return strings.HasPrefix(component, prefix) })
}

// watchTime is how long a released claim or a departed item is looked at, for changes that can no longer be saved.
const watchTime = 5 * time.Second

// A watched is a released claim, or an item that has left its claim.
type watched struct {
	claim *Claim
	item  *Item
	until time.Duration
}

func (h *Host) watch(w watched) {
	if w.until = h.link.now() + watchTime; w.item != nil || !h.reportIfChanged(w) {
		h.watched = append(h.watched, w)
	}
}

// reportLateChanges looks once a second.
func (h *Host) reportLateChanges() {
	if now := h.link.now(); now >= h.nextWatch {
		h.nextWatch = now + time.Second
		h.watched = slices.DeleteFunc(h.watched, func(w watched) bool { return h.reportIfChanged(w) || now >= w.until })
	}
}

func (h *Host) reportIfChanged(w watched) bool {
	event := Unsaved{Claim: w.claim, Item: w.item}
	if w.item != nil && w.item.Count <= 0 {
		return false
	} else if w.item == nil {
		s := w.claim.snapshot()
		// A character that walks on for a tick after its logout has lost nothing.
		if s.data.State != nil {
			s.data.State.Position = nil
		}
		if event.Changes = &s.data; !s.save.ChangesGoods() && s.data.State.SizeVT()+len(s.data.Components)+len(s.data.IndexEntries)+len(s.removed.IndexEntries) == 0 {
			return false
		}
	}
	h.options.Log.Error("the game changed a claim after its last save, or an item that was gone: that is not stored", "key", w.claim.key)
	h.emit(event)
	return true
}
