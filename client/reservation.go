package client

import (
	"cmp"
	"slices"

	"github.com/nexus/nexus/api"
)

// A reservation is what one transfer has put out of the game's reach. It only keeps the game from
// using a thing twice: whether the moves are allowed is for the server to say.
type reservation struct {
	host   *Host
	purses []purse
	items  map[*Item]hold // all are pinned
	spots  []reservedSpot
	moved  []int64 // items that a later move may find at a new holder
}

// A purse is one claim's currency. Credit is what earlier moves bring, which later ones may spend.
type purse struct {
	claim         *Claim
	currency      string
	aside, credit int64
}

type hold struct {
	aside int64
	whole bool
}

type reservedSpot struct {
	items *Items
	spot  spot
}

func (r *reservation) add(move *api.Move) *api.Refusal {
	switch m := move.GetMove().(type) {
	case *api.Move_Item:
		to := m.Item.To
		return cmp.Or(r.take(m.Item.From, m.Item.Item, 0), r.fill(to.Key, to.Parent, to.Slot))
	case *api.Move_Split:
		to := m.Split.To
		return cmp.Or(r.take(m.Split.From, m.Split.Item, m.Split.Count), r.fill(to.Key, to.Parent, to.Slot))
	case *api.Move_Merge:
		return cmp.Or(r.take(m.Merge.From, m.Merge.Item, m.Merge.Count), r.addTo(m.Merge.To, m.Merge.Into))
	case *api.Move_Swap:
		return cmp.Or(r.take(m.Swap.From, m.Swap.Item, 0), r.take(m.Swap.OtherFrom, m.Swap.OtherItem, 0))
	case *api.Move_Pay:
		refusal := r.debit(m.Pay.From, m.Pay.Currency, m.Pay.Amount)
		r.credit(m.Pay.To, m.Pay.Currency, m.Pay.Amount)
		return refusal
	case *api.Move_Mint:
		r.credit(m.Mint.To, m.Mint.GetMoney().GetCurrency(), m.Mint.GetMoney().GetAmount())
		r.moved = append(r.moved, m.Mint.GetItem().GetId())
		return r.fill(m.Mint.To, m.Mint.GetItem().GetParent(), m.Mint.GetItem().GetSlot())
	case *api.Move_Burn:
		if item := m.Burn.GetItem(); item != 0 {
			return r.take(m.Burn.From, item, m.Burn.Count)
		}
		return r.debit(m.Burn.From, m.Burn.GetMoney().GetCurrency(), m.Burn.GetMoney().GetAmount())
	case *api.Move_PlaceBid:
		return r.debit(m.PlaceBid.By, m.PlaceBid.Bid.GetCurrency(), m.PlaceBid.Bid.GetAmount())
	case *api.Move_TakeAttachment:
		take := m.TakeAttachment
		r.moved = append(r.moved, take.Item)
		return cmp.Or(r.debit(take.By, take.Price.GetCurrency(), take.Price.GetAmount()), r.fill(take.By, 0, take.Slot))
	case *api.Move_CollectParcel:
		collect := m.CollectParcel
		for item, slot := range collect.Slots {
			r.moved = append(r.moved, item)
			r.reserve(r.host.Claimed(collect.By), spot{nil, slot})
		}
		return r.debit(collect.By, collect.Price.GetCurrency(), collect.Price.GetAmount())
	}
	return nil
}

// release gives everything back. A committed transfer's effects are applied straight after.
func (r *reservation) release() {
	for _, p := range r.purses {
		if p.aside > 0 {
			p.claim.setAside(p.currency, -p.aside)
		}
	}
	for it, h := range r.items {
		it.letGo(h)
	}
	for _, s := range r.spots {
		if s.items.reserved[s.spot]--; s.items.reserved[s.spot] == 0 {
			delete(s.items.reserved, s.spot)
		}
	}
}

func (r *reservation) purse(c *Claim, currency string) *purse {
	i := slices.IndexFunc(r.purses, func(p purse) bool { return p.claim == c && p.currency == currency })
	if i < 0 {
		i, r.purses = len(r.purses), append(r.purses, purse{claim: c, currency: currency})
	}
	return &r.purses[i]
}

func (r *reservation) credit(key int64, currency string, amount int64) {
	if c := r.host.Claimed(key); c != nil && amount > 0 {
		p := r.purse(c, currency)
		p.credit = max(p.credit, p.credit+amount) // The server refuses what overflows.
	}
}

func (r *reservation) debit(key int64, currency string, amount int64) *api.Refusal {
	c := r.host.Claimed(key)
	if c == nil || amount <= 0 {
		return nil
	}
	p := r.purse(c, currency)
	own := max(amount-p.credit, 0)
	if have := c.Currencies[currency]; own > max(have, 0) {
		return api.RefuseKey(api.Code_NOT_ENOUGH, key, "%d has %d of %q to spend, and needs %d", key, have, currency, own)
	}
	p.credit -= amount - own
	p.aside += own
	c.setAside(currency, own)
	return nil
}
