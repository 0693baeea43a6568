package client

import (
	"slices"

	"github.com/nexus/nexus/api"
)

// A keyQueue orders the work on a key that this host has claimed, or is claiming. An operation starts
// when it heads all its keyQueues. One that claims the key or carries its state stays at the head until
// its answer is polled, so a claim never has two snapshots unanswered. Other keys have no keyQueue, and
// work on them is ordered by the stream alone.
type keyQueue struct {
	key     int64
	claim   *Claim
	waiting queue[*operation]
	early   []*api.Notice
}

func (h *Host) enqueue(op *operation, keys []int64) {
	for _, key := range keys {
		l := h.keyQueues[key]
		if l == nil && op.request.GetClaim() != nil {
			l = &keyQueue{key: key}
			h.keyQueues[key] = l
		}
		if l != nil {
			l.waiting.push(op)
			op.keyQueues = append(op.keyQueues, l)
		}
	}
	h.start(op)
}

// start sends an operation if its turn has come.
func (h *Host) start(op *operation) {
	if op.started || slices.ContainsFunc(op.keyQueues, func(l *keyQueue) bool { return l.waiting.first() != op }) {
		return
	}
	if i := slices.IndexFunc(op.claims, func(c *Claim) bool { return !c.Held() }); i >= 0 {
		op.started = true
		h.refuse(op, op.claims[i].over())
		return
	}
	// Saving without an item that lacks its id would store a state that never was.
	if len(op.claims) > 0 && !op.abandons() && slices.ContainsFunc(op.claims, func(c *Claim) bool { return !c.Items.prepare() }) {
		h.ids.starved = append(h.ids.starved, op)
		return
	}
	op.started = true
	if !h.complete(op) {
		h.finish(op)
		return
	}
	size := op.request.SizeVT()
	if refusal := checkSendable(op.request, size); refusal != nil {
		h.refuse(op, refusal)
	} else {
		h.outbox.add(envelope{op.request, size, op})
	}
	if len(op.claims) == 0 && op.request.GetClaim() == nil {
		h.leaveKeyQueues(op)
	}
}

// ticketSize is the most that a ticket adds to a request.
const ticketSize = 11

// checkSendable refuses what a node would break the stream for, each time that it was resent.
func checkSendable(request *api.Request, size int) *api.Refusal {
	switch {
	case size > api.MaxRequestSize-ticketSize:
		return tooLarge(size + ticketSize)
	case size <= api.MaxValues: // each value takes a byte
		return nil
	}
	frame := &api.Requests{Requests: []*api.Request{request}}
	wire, _ := frame.MarshalVT() // it has no way to fail
	_, refusal := api.CountValues(wire, frame)
	return refusal
}

func (op *operation) abandons() bool { return op.request.GetRelease().GetSave() != nil }

// complete takes the snapshots that a request carries, and reports whether it is worth sending.
func (h *Host) complete(op *operation) bool {
	switch r := op.request.Request.(type) {
	case *api.Request_Save:
		var dirty bool
		r.Save, dirty = op.claims[0].snapshot()
		return dirty || !op.autosave
	case *api.Request_Release:
		if !op.abandons() {
			r.Release.Save, _ = op.claims[0].snapshot()
		}
		return true
	case *api.Request_Transfer:
		r.Transfer.Saves = make([]*api.SaveRequest, len(op.claims))
		for i, c := range op.claims {
			r.Transfer.Saves[i], _ = c.snapshot()
		}
	case *api.Request_Claim:
		r.Claim.Host = h.id
	}
	return !op.cancelled
}

func (h *Host) leaveKeyQueues(op *operation) {
	keyQueues := op.keyQueues
	op.keyQueues = nil
	for _, l := range keyQueues {
		l.waiting.pop()
	}
	for _, l := range keyQueues {
		if l.waiting.len() > 0 {
			h.start(l.waiting.first())
		} else {
			h.dropIfIdle(l)
		}
	}
}

func (h *Host) dropIfIdle(l *keyQueue) {
	if l.claim == nil && l.waiting.len() == 0 {
		delete(h.keyQueues, l.key)
	}
}
