package client

import (
	"iter"
	"time"

	"github.com/nexus/nexus/api"
)

// A Claim is the live state of a character, plot, guild or world key that only this host may write.
// Change its fields freely: the host finds what changed.
type Claim struct {
	// About is the key's name, owner and so on, as they were when it was claimed. It has no Data.
	About *api.Snapshot
	// State is a character's, and nil for other keys. Its parts and maps start out non-nil.
	// A part that the game sets to nil counts as empty.
	State *api.State
	// Currencies are the balances that the game may spend. What a transfer has set aside is left out.
	Currencies map[string]int64
	Components Components
	Items      Items

	host                *Host
	keyQueue            *keyQueue // nil once the claim is over
	key, session, epoch int64

	version     int64 // of the last snapshot
	base        int64 // the last version seen committed
	maybeStored int64 // the last version that cannot be ruled out as stored
	state       stateShadow
	balances    []balance
	components  entries[api.Component, *api.Component]

	interval, due time.Duration
	position      int // in the schedule
	leaving       int // unanswered logouts
	released      bool
	trouble       *api.Refusal // why it is not saved
}

// Claim asks for a character, plot or guild. The answer is [Claimed].
func (h *Host) Claim(key int64) Ticket { return h.claim(&api.ClaimRequest{Key: key}) }

// ClaimWorld asks for the world key with this name, and creates it if need be. The answer is [Claimed].
func (h *Host) ClaimWorld(name string) Ticket { return h.claim(&api.ClaimRequest{World: name}) }

func (h *Host) claim(request *api.ClaimRequest) Ticket {
	request.Operation = newOperationID()
	if l := h.keyQueues[request.Target()]; l != nil && l.waiting.len() > 0 && l.waiting.first().unavailable {
		op := &operation{}
		h.count(op)
		h.refuse(op, databaseAway(l.key))
		return Ticket{op}
	}
	return h.submit(request)
}

// turnAway refuses a claim rather than keep a player waiting through an outage. The request itself
// goes on as a cancelled one, since an earlier sending of it may have won the key.
func (h *Host) turnAway(op *operation) {
	h.refused(op, databaseAway(op.keyQueues[0].key))
	op.cancelled, op.unavailable = true, true
}

func databaseAway(key int64) *api.Refusal {
	return api.RefuseKey(api.Code_UNAVAILABLE, key, "nexus cannot reach its database: try again later")
}

// Claimed returns the host's claim on a key, or nil.
func (h *Host) Claimed(key int64) *Claim {
	if l := h.keyQueues[key]; l != nil {
		return l.claim
	}
	return nil
}

// Claims yields the host's claims, in no order.
func (h *Host) Claims() iter.Seq[*Claim] {
	return func(yield func(*Claim) bool) {
		for _, l := range h.keyQueues {
			if l.claim != nil && !yield(l.claim) {
				return
			}
		}
	}
}

// Key is the key that is claimed.
func (c *Claim) Key() int64 { return c.key }

// Held reports whether the claim stands, as far as the host knows.
func (c *Claim) Held() bool { return c.keyQueue != nil }

func (c *Claim) isCharacter() bool { return c.About.GetCharacter() != nil }

// hold makes a claim out of what was loaded, which it takes over rather than copies.
func (h *Host) hold(l *keyQueue, answer *api.Answer) *Claim {
	data := answer.Snapshot.GetData()
	c := &Claim{
		About: answer.Snapshot, Currencies: orEmptyMap(data.GetCurrencies()), Components: orEmptyMap(data.GetComponents()),
		host: h, keyQueue: l, key: l.key, session: h.id, epoch: answer.Epoch,
	}
	c.About.Data = nil
	if c.isCharacter() {
		c.State = filled(data.GetState())
		h.population.Add(1)
	}
	c.Items.load(c, data.GetItems())
	// What differs from nothing at version 0 is what was loaded, and is not dirty.
	c.diffFields(&stamp{}, &changeSet{})
	l.claim = c
	h.autosaves.add(c, h.options.SaveInterval)
	return c
}

func (h *Host) end(c *Claim) {
	if !c.Held() {
		return
	}
	if c.isCharacter() {
		h.population.Add(-1)
	}
	h.autosaves.remove(c)
	c.keyQueue.claim = nil
	h.dropIfIdle(c.keyQueue)
	c.keyQueue = nil
}

// name identifies the claim to the server, and saves nothing.
func (c *Claim) name() *api.SaveRequest {
	return &api.SaveRequest{Key: c.key, Host: c.session, Epoch: c.epoch}
}

func (c *Claim) over() *api.Refusal {
	return api.RefuseKey(api.Code_CLAIM_LOST, c.key, "the claim on %d is over", c.key)
}
