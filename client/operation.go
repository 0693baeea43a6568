package client

import (
	"slices"
	"time"

	"github.com/nexus/nexus/api"
)

// maxPendingBytes caps the requests that MaxPending counts, by their size.
const maxPendingBytes = 256 << 20

// A Ticket stands for one request. Its event carries an equal one, so it can be a map's key.
type Ticket struct{ op *operation }

// Cancel withdraws a claim, a load or a listing whose event has not been yielded, and reports
// whether it did. No event follows, and a claim that is granted all the same is released.
// Other requests cannot be withdrawn.
func (t Ticket) Cancel() bool {
	op := t.op
	if op == nil || !op.cancellable {
		return false
	}
	op.cancellable, op.cancelled = false, true
	if op.granted != nil {
		op.granted.disown()
	}
	return true
}

// An operation is a request, from when the game makes it until it is answered.
type operation struct {
	request  *api.Request // nil for a Save, and for a call outside rounds
	keys     []int64      // whose order it keeps
	claims   []*Claim     // whose saves go in its round
	reserved *reservation // what a transfer has set aside
	lacking  *api.Refusal // why an order cannot be applied, unless it is a repeat
	size     int          // its share of pendingBytes
	asked    time.Duration
	after    int // a logout waits until the host has polled this many events

	turnedAway  bool   // it is cancelled because the database is away, which the game has been told
	inDoubt     bool   // it may have run, which only this registration can find out
	abandons    bool   // its claim is not to be saved
	silent      bool   // the host made it, so the game gets no event
	cancellable bool   // Cancel can still withdraw it
	cancelled   bool   // the game gets no event for it, or no other
	granted     *Claim // a claim that the game has not been handed yet
}

// isWanted reports whether an event is to be yielded, after which it is too late to cancel its request.
func isWanted(event Event) bool {
	if e, ok := event.(Received); ok && e.Claim != nil {
		return !e.Claim.disowned
	}
	if news, ok := event.(interface{ about() *Claim }); ok {
		return !news.about().disowned
	}
	op := event.ticket().op
	if op == nil {
		return true
	}
	op.cancellable, op.granted = false, nil
	return !op.cancelled || op.turnedAway
}

// submit makes a request that takes no claim's save along.
func (h *Host) submit(payload api.Payload) Ticket {
	op := &operation{request: api.NewRequest(payload)}
	op.keys, op.cancellable = op.request.Keys(), op.request.IsRead() || op.request.GetClaim() != nil
	if h.admit(op) {
		h.enqueue(op)
	}
	return Ticket{op}
}

// admit counts an operation, and refuses it if the host cannot take it on.
func (h *Host) admit(op *operation) bool {
	op.size = op.request.SizeVT()
	h.pending++
	h.pendingBytes += op.size
	switch {
	case h.closed:
		h.refuse(op, api.Refuse(api.Code_HOST_ENDED, "", "the host is closed"))
	case h.pending > h.options.MaxPending || h.pendingBytes > maxPendingBytes:
		h.refuse(op, api.Refuse(api.Code_BUSY, "", "too much is unanswered: %d requests of %d bytes", h.pending, h.pendingBytes))
	case op.request.GetClaim() != nil && h.flight != nil && h.flight.databaseAway:
		h.refuse(op, databaseAway(op.keys[0]))
	default:
		refusal := checkSendable(op.request, op.size)
		if refusal != nil {
			h.refuse(op, refusal)
		}
		return refusal == nil
	}
	return false
}

// checkSendable refuses a request that would have its whole round refused.
func checkSendable(request *api.Request, size int) *api.Refusal {
	switch {
	case size > api.MaxRequestSize:
		return api.Refuse(api.Code_TOO_LARGE, "", "the request has %d bytes, and the limit is %d", size, api.MaxRequestSize)
	case size <= roundSize:
		return nil
	}
	round := &api.SyncRequest{Requests: []*api.Request{request}}
	wire, _ := round.MarshalVT() // it has no way to fail
	_, refusal := api.CountValues(wire, round)
	return refusal
}

func (h *Host) enqueue(op *operation) {
	for _, c := range op.claims {
		c.waitingSave = nil
	}
	if op.request != nil {
		h.lastTicket++
		op.request.Ticket = h.lastTicket
	}
	if h.queue = append(h.queue, op); len(h.queue) == 1 {
		h.link.wake(0)
	}
}

func (h *Host) refuse(op *operation, refusal *api.Refusal) {
	if op.inDoubt && refusal.Code == api.Code_HOST_ENDED {
		refusal = api.Refuse(api.Code_EXPIRED, "", "the host ended while the accounts database was away, so whether this ran is unknown")
	}
	if op.lacking != nil && refusal.Code == api.Code_CLAIMED {
		refusal = op.lacking
	}
	event := Refused{Ticket: Ticket{op}, Refusal: refusal}
	if len(op.claims) > 0 && op.request.GetTransfer() == nil {
		event.Claim = op.claims[0]
		event.Claim.trouble = refusal
	}
	h.finish(op, event)
	h.link.wake(0)
}

// finish gives an operation its event, and forgets the rest of it.
func (h *Host) finish(op *operation, event Event) {
	if op.reserved != nil {
		op.reserved.release()
	}
	if op.request.GetRelease() != nil {
		c := op.claims[0]
		if c.leaving--; op.abandons {
			c.abandoned, c.frozen = false, nil
		}
	}
	if op.request.GetSendMessage() != nil {
		h.post.unanswered--
	}
	h.pending--
	h.pendingBytes -= op.size
	op.request, op.keys, op.claims, op.reserved = nil, nil, nil, nil
	if !op.cancelled && !op.silent {
		h.emit(event)
	}
}

// databaseAway refuses claims, rather than keep players waiting through an outage.
func (h *Host) databaseAway() {
	h.flight.databaseAway = true
	for _, op := range slices.Concat(h.flight.operations, h.queue) {
		if op.request.GetClaim() != nil && !op.cancelled {
			// The request goes on as a cancelled one, since the round may have won the key.
			h.emit(Refused{Ticket: Ticket{op}, Refusal: databaseAway(op.keys[0])})
			op.cancellable, op.cancelled, op.turnedAway = false, true, true
		}
	}
}

func databaseAway(key int64) *api.Refusal {
	return api.RefuseKey(api.Code_UNAVAILABLE, key, "nexus cannot reach its database: try again later")
}
