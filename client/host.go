package client

import (
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/nexus/nexus/api"
)

// A Host is one run of a game server, as nexus knows it. It is not safe for concurrent use.
//
// It has no I/O, clock or goroutine of its own: it reaches all three through its link.
type Host struct {
	options Options
	link    link
	network *network // the link, for calls outside rounds. Scenario tests have none.

	id         int64
	cursor     []byte
	ids        []*api.IdBlock
	state      hostState
	outage     error // why pulses fail
	claims     map[int64]*Claim
	population int32
	schedule   schedule
	post       post

	queue        []*operation // waiting for a round
	flight       *flight      // the round that has no reply yet
	events       []Event
	polled       int           // how many events have left it
	replyEnd     int           // how many must have, for the game to have seen all of the last reply
	interrupted  bool          // the last Poll's loop broke before anything was sent
	earlyNotices []*api.Notice // that may be about a claim in the flight
	watched      []watched
	nextWatch    time.Duration
	unnumbered   []*Item // made while there were no ids
	lastTicket   uint64
	pending      int
	pendingBytes int
	closed       bool
}

type hostState int

const (
	registering hostState = iota
	registered
	ended // by nexus. It registers anew once no round is in flight.
)

// A link is a host's way to nodes and to the clock. Each call returns at once, and goes on trying
// until it has an answer, which a later receive hands to the host.
type link interface {
	// register ends a host, unless that is 0, and leads to Host.registered.
	register(previous int64)
	// sync leads to Host.synced, Host.roundTooLarge or Host.roundRefused, and before that perhaps to Host.databaseAway.
	sync(*api.SyncRequest)
	// pulse leads to Host.pulsed or Host.end, and before that perhaps to Host.unreachable.
	pulse(*api.PulseRequest)
	// receive hands the host all the answers that have come.
	receive()
	// wake has Ready fire at a time, or at once if that has passed.
	wake(at time.Duration)
	now() time.Duration
	// spread calls work for parts of a range, on several cores if that pays, and returns when all are done.
	spread(count int, work func(from, to int))
}

func newHost(options Options, link link) *Host {
	return &Host{options: options, link: link, claims: map[int64]*Claim{}}
}

// ID is the host's number, which a handoff names. It changes with a [Registered] event.
func (h *Host) ID() int64 { return h.id }

// Pending counts the requests whose answers have not come, and the round in flight if it carries none.
func (h *Host) Pending() int {
	if h.flight != nil && len(h.flight.operations) == 0 {
		return h.pending + 1
	}
	return h.pending
}

// Poll applies the answers that have come, and yields their events. Then it sends the saves that are due and the
// requests that wait, unless a round is in flight. It never blocks. The loop may make requests, and may break:
// the other events, and the round, then wait for the next Poll.
//
// A host that is not polled for a lease lapses, and others may take its claims.
func (h *Host) Poll() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		// A loop that always breaks would else never get to send.
		if h.interrupted && h.polled >= h.replyEnd {
			h.send()
		}
		h.interrupted = false
		h.link.receive()
		// What the loop's own requests cause waits, or a game that asks again on every refusal would never leave.
		for n := len(h.events); n > 0 && len(h.events) > 0; n-- {
			event := h.events[0]
			h.events[0], h.events, h.polled = nil, h.events[1:], h.polled+1
			if lost, ok := event.(Lost); ok && !lost.Claim.confirmLost(lost.Reason) {
				continue
			}
			if isWanted(event) && !yield(event) {
				h.interrupted = true
				h.link.wake(0)
				return
			}
		}
		h.send()
	}
}

// send starts whatever can be started.
func (h *Host) send() {
	h.reportLateChanges()
	if h.flight == nil && h.state == ended && !h.closed {
		h.state = registering
		h.refuseQueued(func(op *operation) bool { return op.inDoubt || len(op.claims) > 0 })
		h.link.register(h.id)
	}
	if h.flight == nil && h.state == registered {
		h.startRound()
	}
	if len(h.events) > 0 {
		h.link.wake(0)
	}
}

// refuseQueued answers the requests that have no meaning once the host has ended.
func (h *Host) refuseQueued(which func(*operation) bool) {
	h.queue = slices.DeleteFunc(h.queue, func(op *operation) bool {
		if !which(op) {
			return false
		}
		h.refuse(op, api.HostEnded())
		return true
	})
}

func (h *Host) emit(event Event) { h.events = append(h.events, event) }

// registered drops the ids of an earlier registration, which may be from before a restore.
func (h *Host) registered(reply *api.RegisterHostResponse) {
	if h.id != 0 {
		h.emit(Registered{reply.Host})
	}
	h.id, h.cursor, h.ids, h.state = reply.Host, reply.Cursor, []*api.IdBlock{reply.Ids}, registered
	h.subscribeAgain()
	h.link.pulse(&api.PulseRequest{Host: h.id, Wait: h.outage == nil})
}

// end loses every claim, since nexus has ended the host.
func (h *Host) end(id int64) {
	if id != h.id || h.state != registered {
		return
	}
	h.state = ended
	for _, c := range h.sortedClaims() {
		h.lose(c, api.HostEnded())
	}
}

// pulsed takes in news, and pulses again. As that happens only inside Poll, a game that hangs lets its players go.
func (h *Host) pulsed(id int64, reply *api.PulseResponse) {
	if id != h.id || h.state != registered {
		return
	}
	if h.outage != nil {
		h.outage = nil
		h.emit(Reachable{})
	}
	next := &api.PulseRequest{Host: h.id, Population: h.population, Wait: true}
	for _, notice := range reply.Notices {
		next.Seen = append(next.Seen, notice.Id)
		h.notify(notice)
	}
	next.SeenMessages = h.receiveMessages(reply.Messages)
	h.link.pulse(next)
}

// unreachable tells the game when an outage starts, and again if it turns out to be a rejected key.
func (h *Host) unreachable(err error) {
	if h.outage == nil || errors.Is(err, ErrKeyRejected) && !errors.Is(h.outage, ErrKeyRejected) {
		h.outage = err
		h.emit(Unreachable{err})
	}
}

func (h *Host) notify(notice *api.Notice) {
	switch c := h.claims[notice.Key]; {
	case c == nil || c.epoch != notice.Epoch:
		if h.flight != nil { // A pulse can overtake the answer to the claim that its news is about.
			h.earlyNotices = append(h.earlyNotices, notice)
		}
	case notice.Kind == api.NoticeKind_LOST:
		// Whether dropping the claim alone is safe is for nexus to say, once it sees what the claim has changed.
		c.doubted = api.RefuseKey(api.Code_CLAIM_LOST, c.key, "the claim was ended: %s", notice.Reason)
		h.schedule.makeDue(c)
	case notice.Kind == api.NoticeKind_KICKED:
		h.emit(Kicked{c, notice.Reason})
	case notice.Kind == api.NoticeKind_PARCEL_WAITING && !c.forEdit:
		h.emit(ParcelWaiting{c, notice.Parcel})
	}
}

// nextID returns 0 if there is none left, which only an outage can cause.
func (h *Host) nextID() (id int64) {
	for len(h.ids) > 0 && h.ids[0].Count == 0 {
		h.ids = h.ids[1:]
	}
	if len(h.ids) > 0 {
		id = h.ids[0].First
		h.ids[0].First++
		h.ids[0].Count--
	}
	return id
}

// needsIDs asks early, since the reserve has to outlast an outage.
func (h *Host) needsIDs() bool {
	return len(h.ids) == 0 || h.ids[len(h.ids)-1].Count < api.MaxIDBlock/2
}
