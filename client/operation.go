package client

import (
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
	if op == nil || op.request == nil || op.cancelled || !op.request.IsRead() && op.request.GetClaim() == nil {
		return false
	}
	op.cancelled = true
	if op.started && op.request.GetLoad() != nil && op.host.outbox.cancel(op.request.Ticket) {
		op.host.finish(op)
	}
	return true
}

// An operation is a request, from when the game makes it until its answer is polled.
type operation struct {
	host      *Host
	request   *api.Request // nil for a plain call, and once it is finished
	keyQueues []*keyQueue  // those it stands in
	claims    []*Claim     // those whose saves it carries
	reserved  *reservation // what a transfer has set aside
	size      int          // its share of pendingBytes
	asked     time.Duration

	started     bool
	autosave    bool
	cancelled   bool // the game gets no event, or no other
	unavailable bool // a claim that found the database away
}

func (op *operation) ticket() Ticket {
	if op.autosave {
		return Ticket{}
	}
	return Ticket{op}
}

func newOperationID() string { return api.NewOperation().String() }

// submit makes a request that carries no claim's state.
func (h *Host) submit(payload api.Payload) Ticket {
	request := api.NewRequest(payload)
	op := &operation{request: request, size: request.SizeVT()}
	if h.admit(op) {
		h.enqueue(op, request.Keys())
	}
	return Ticket{op}
}

func (h *Host) count(op *operation) {
	op.host = h
	h.pending++
	h.pendingBytes += op.size
}

// admit counts an operation, and refuses it if the host cannot take it on.
func (h *Host) admit(op *operation) bool {
	h.count(op)
	switch {
	case h.closed:
		h.refuse(op, api.Refuse(api.Code_HOST_ENDED, "", "the host is closed"))
	case op.size > api.MaxRequestSize:
		h.refuse(op, tooLarge(op.size))
	case h.pending > h.options.MaxPending || h.pendingBytes > maxPendingBytes:
		h.refuse(op, api.Refuse(api.Code_BUSY, "", "too much is unanswered: %d requests of %d bytes", h.pending, h.pendingBytes))
	default:
		return true
	}
	return false
}

func tooLarge(size int) *api.Refusal {
	return api.Refuse(api.Code_TOO_LARGE, "", "the request has %d bytes, and the limit is %d", size, api.MaxRequestSize)
}

// refuse answers on the server's behalf. Going through the inbox keeps a game that asks again on
// every refusal from spinning inside one Poll.
func (h *Host) refuse(op *operation, refusal *api.Refusal) {
	h.inbox.add(delivery{op: op, answer: &api.Answer{Refusal: refusal}})
}

// finish forgets an operation, and starts those that waited for it.
func (h *Host) finish(op *operation) {
	h.pending--
	h.pendingBytes -= op.size
	op.request, op.claims, op.reserved = nil, nil, nil
	h.leaveKeyQueues(op)
}
