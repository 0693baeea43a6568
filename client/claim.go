package client

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
)

// A Claim is the live state of a character, plot, guild, world key or vault that only this host may write.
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
	// IndexEntries let others find and rank the key. They are not goods.
	IndexEntries IndexEntries
	Items        Items

	host       *Host
	key, epoch int64
	held       bool
	forEdit    bool

	saved        *api.Data // its parts and maps, as nexus has them
	balances     []balance
	inFlight     *snapshot
	inRound      bool // the round that is being put together has it
	overdue      bool // its autosave waits for the goods
	interval     time.Duration
	goodsSavedAt time.Duration
	position     int  // in the schedule
	leaving      int  // unanswered logouts
	abandoned    bool // so nothing saves it but an earlier request
	released     bool
	ending       bool         // a Lost event waits, which is yet to be confirmed
	frozen       *snapshot    // what it was when it was abandoned, for the requests that came before that
	disowned     bool         // the game was never handed it, so it has no events
	waitingSave  *operation   // the last of its operations, if that is a Save that no round has taken
	doubted      *api.Refusal // the news that it has ended
	trouble      *api.Refusal // why it is not saved
	reported     string       // the refusal of an autosave that the game last heard of
}

// Claim asks for a character, plot or guild. The answer is [Claimed].
func (h *Host) Claim(key int64) Ticket { return h.submit(&api.ClaimRequest{Key: key}) }

// ClaimWorld asks for the world key with this name, and creates it if need be. The answer is [Claimed].
func (h *Host) ClaimWorld(name string) Ticket { return h.submit(&api.ClaimRequest{World: name}) }

// ClaimVault asks for an account's vault in this realm, and creates it if need be. The answer is [Claimed].
func (h *Host) ClaimVault(account int64) Ticket { return h.submit(&api.ClaimRequest{Vault: account}) }

// ClaimToEdit asks for an offline character, even one whose account is barred or has another online. It is no login,
// and the player cannot log in until [Claim.LogOut], so call that at once. The answer is [Claimed].
func (h *Host) ClaimToEdit(character int64) Ticket {
	return h.submit(&api.ClaimRequest{Key: character, ForEdit: true})
}

// Claimed returns the host's claim on a key, or nil.
func (h *Host) Claimed(key int64) *Claim {
	if c := h.claims[key]; c != nil && !c.disowned {
		return c
	}
	return nil
}

// Claims yields the host's claims, in no order.
func (h *Host) Claims() iter.Seq[*Claim] {
	return func(yield func(*Claim) bool) {
		for _, c := range h.claims {
			if !c.disowned && !yield(c) {
				return
			}
		}
	}
}

func (h *Host) sortedClaims() []*Claim {
	return slices.SortedFunc(maps.Values(h.claims), func(a, b *Claim) int { return cmp.Compare(a.key, b.key) })
}

// Key is the key that is claimed.
func (c *Claim) Key() int64 { return c.key }

// ForEdit reports whether the claim came from [Host.ClaimToEdit], so that no player is behind it.
func (c *Claim) ForEdit() bool { return c.forEdit }

func (c *Claim) isPlayer() bool { return c.About.GetCharacter() != nil && !c.forEdit }

// Held reports whether the claim stands, as far as the host knows.
func (c *Claim) Held() bool { return c.held }

// Leaving reports whether a logout, a handoff or an Abandon is unanswered. Take nothing from such a claim, since its last save may have gone.
func (c *Claim) Leaving() bool { return c.leaving > 0 }

// Save saves the claim in the next round. The answer is [Saved].
// Calls that wait for the same round share one save and one ticket.
func (c *Claim) Save() Ticket {
	if c.waitingSave != nil {
		return Ticket{c.waitingSave}
	}
	op := &operation{asked: c.host.link.now()}
	if c.enqueue(op); c.held {
		c.waitingSave = op
	}
	return Ticket{op}
}

// LogOut makes a last save and ends the claim, together. The answer is [Released]. The save is taken once the claim's
// earlier answers have been polled, and a change after that is reported as [Unsaved]. If it is refused the claim
// stands: correct it and try again, or [Claim.Abandon].
func (c *Claim) LogOut() Ticket { return c.leave(&api.ReleaseRequest{}, false) }

// Abandon ends the claim and discards its unsaved changes. The answer is [Released].
func (c *Claim) Abandon() Ticket {
	h, namesIt := c.host, func(op *operation) bool { return slices.Contains(op.claims, c) }
	// The game may now take the claim apart. Earlier requests save it as it is, unless a round in flight is about to change what is saved.
	if c.held && !c.abandoned && slices.ContainsFunc(h.queue, namesIt) && c.inFlight == nil &&
		(h.flight == nil || !slices.ContainsFunc(h.flight.operations, namesIt)) && h.numberItems() {
		c.frozen = c.snapshot()
	}
	return c.leave(&api.ReleaseRequest{}, true)
}

// HandOff is LogOut, after which only the given host may claim the key for a time:
// at most the lease, which is also what 0 means.
func (c *Claim) HandOff(host int64, within time.Duration) Ticket {
	request := &api.ReleaseRequest{ReserveFor: host, SeenMessages: c.host.post.seenBy(c.key)}
	if within != 0 {
		request.ReserveTime = durationpb.New(within)
	}
	return c.leave(request, false)
}

func (c *Claim) leave(request *api.ReleaseRequest, abandons bool) Ticket {
	request.Save = c.reference()
	c.leaving++
	c.abandoned = c.abandoned || abandons
	return c.enqueue(&operation{request: api.NewRequest(request), abandons: abandons, after: c.host.polled + len(c.host.events)})
}

// enqueue lets a claim's first logout and its saves past the caps, since the number of claims bounds those.
func (c *Claim) enqueue(op *operation) Ticket {
	h := c.host
	op.keys, op.claims = []int64{c.key}, []*Claim{c}
	if op.request != nil && c.leaving > 1 {
		if !h.admit(op) {
			return Ticket{op}
		}
	} else {
		h.pending++
	}
	if c.held {
		h.enqueue(op)
	} else {
		h.refuse(op, c.over())
	}
	return Ticket{op}
}

// disown releases a claim that the game has not been handed, ahead of all that waits for its key.
func (c *Claim) disown() {
	if h := c.host; c.held {
		op := c.Abandon().op
		op.cancelled, c.disowned = true, true
		h.queue = slices.Insert(h.queue[:len(h.queue)-1], 0, op)
	}
}

// reference names the claim in a request.
func (c *Claim) reference() *api.SaveRequest { return &api.SaveRequest{Key: c.key, Epoch: c.epoch} }

func (c *Claim) over() *api.Refusal {
	return api.RefuseKey(api.Code_CLAIM_LOST, c.key, "the claim on %d is over", c.key)
}

func (h *Host) granted(op *operation, answer *api.Answer) {
	if h.state != registered {
		h.refuse(op, api.RefuseKey(api.Code_HOST_ENDED, answer.Key, "the host ended before the claim arrived"))
		return
	}
	if old := h.claims[answer.Key]; old != nil {
		h.lose(old, old.over()) // It must have ended, or this one would have been refused.
	}
	c := h.hold(answer, op.request.GetClaim().GetForEdit())
	if op.granted = c; h.closed {
		h.refuse(op, api.RefuseKey(api.Code_HOST_ENDED, c.key, "the host closed before the claim arrived"))
	} else {
		h.finish(op, Claimed{Ticket{op}, c})
	}
	if op.cancelled || h.closed {
		c.disown()
	} else if c.isPlayer() && c.About.GetCharacter().GetParcelsWaiting() {
		h.emit(ParcelWaiting{Claim: c})
	}
}

// hold makes a claim out of what was loaded, which it takes over rather than copies.
func (h *Host) hold(answer *api.Answer, forEdit bool) *Claim {
	data := orEmpty(answer.Snapshot.GetData())
	c := &Claim{
		About: answer.Snapshot, Currencies: orEmptyMap(data.Currencies), Components: orEmptyMap(data.Components),
		IndexEntries: orEmptyMap(data.IndexEntries),
		host:         h, key: answer.Key, epoch: answer.Epoch, held: true, forEdit: forEdit,
	}
	if c.About.Data = nil; c.About.GetCharacter() != nil {
		c.State = orEmpty(data.State)
	}
	if c.isPlayer() {
		h.population++
	}
	c.saved = c.parts().CloneVT()
	if c.State != nil {
		c.State.Fill()
	}
	for currency, amount := range c.Currencies {
		c.balances = append(c.balances, balance{currency: currency, saved: amount})
	}
	c.Items.load(c, data.Items)
	h.claims[c.key] = c
	h.schedule.add(c, h.options.SaveInterval, h.link.now())
	return c
}

func (h *Host) drop(c *Claim) {
	if c.isPlayer() {
		h.population--
	}
	h.schedule.remove(c)
	delete(h.claims, c.key)
	c.held, c.waitingSave = false, nil
}

func (h *Host) release(c *Claim, saved bool) {
	if c.released = true; !c.held {
		return
	}
	if h.drop(c); saved {
		h.watch(watched{claim: c})
	}
}

func (h *Host) lose(c *Claim, reason *api.Refusal) {
	if c.held {
		c.trouble = reason
		h.drop(c)
		h.emit(Lost{c, reason})
	}
}

// heardLost deals with nexus's answer that a claim has ended. If its goods have changed in a way that nexus has not seen,
// others may have gained by that, so it is sent once more and nexus says whether the host can go on.
func (c *Claim) heardLost(refusal *api.Refusal) {
	c.doubted = cmp.Or(c.doubted, refusal)
	switch s := c.inFlight; {
	case s != nil && s.save.ChangesGoods():
		c.host.lose(c, c.doubted)
	case c.goodsChanged():
		c.host.schedule.makeDue(c)
	case c.host.closed:
		c.host.lose(c, c.doubted)
	case c.held && !c.ending: // The game may yet change its goods, in the events that come first.
		c.ending = true
		c.host.emit(Lost{c, c.doubted})
	}
}

// confirmLost is called as a Lost event comes up, and reports whether the game is to see it.
func (c *Claim) confirmLost(reason *api.Refusal) bool {
	if !c.ending {
		return true
	}
	if c.ending = false; !c.held { // It has ended in another way since, with an event of its own.
		return false
	}
	if c.goodsChanged() {
		c.host.schedule.makeDue(c)
		return false
	}
	c.trouble = reason
	c.host.drop(c)
	return true
}

func orEmpty[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

func orEmptyMap[K comparable, V any](m map[K]V) map[K]V {
	if m == nil {
		return map[K]V{}
	}
	return m
}
