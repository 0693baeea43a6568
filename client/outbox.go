package client

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/nexus/nexus/api"
)

// frameTarget keeps a message small enough that the server starts on it while the next travels.
const frameTarget = 256 << 10

type envelope struct {
	request *api.Request
	size    int
	op      *operation
}

// The outbox keeps every request until it is answered. Tickets rise in the order of sending, so
// sorting by ticket restores that order. It is safe for concurrent use.
type outbox struct {
	wake signal

	mu         sync.Mutex
	lastTicket uint64
	unanswered map[uint64]envelope
	unsent     queue[envelope]
	bounced    []uint64 // turned away as full, and waiting for the pause to end
	pause      *backoff.ExponentialBackOff
}

func newOutbox() *outbox {
	return &outbox{wake: newSignal(), unanswered: map[uint64]envelope{}, pause: newBackoff()}
}

func (o *outbox) add(e envelope) {
	o.mu.Lock()
	o.lastTicket++
	e.request.Ticket = o.lastTicket
	o.unanswered[o.lastTicket] = e
	o.unsent.push(e)
	o.mu.Unlock()
	o.wake.raise()
}

// cancel drops a load, and reports whether that was in time to stop its answer.
func (o *outbox) cancel(ticket uint64) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, ok := o.unanswered[ticket]; !ok {
		return false
	}
	delete(o.unanswered, ticket)
	request := &api.Request{Ticket: ticket, Request: &api.Request_Cancel{Cancel: true}}
	o.unsent.push(envelope{request: request, size: request.SizeVT()})
	o.wake.raise()
	return true
}

// frame appends as many unsent requests as one message should carry.
func (o *outbox) frame(requests []*api.Request) []*api.Request {
	o.mu.Lock()
	defer o.mu.Unlock()
	for size := 0; o.unsent.len() > 0 && len(requests) < api.MaxFrameCount; {
		// A large request travels alone, so the limits that it keeps hold for its message too.
		if size += o.unsent.first().size; size > frameTarget && len(requests) > 0 {
			break
		}
		requests = append(requests, o.unsent.pop().request)
	}
	return requests
}

// settle appends a delivery for each answer that the game loop must see, and schedules what was
// turned away to be sent again.
func (o *outbox) settle(answers []*api.Answer, deliveries []delivery) []delivery {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, answer := range answers {
		e, ok := o.unanswered[answer.Ticket]
		switch {
		case !ok:
		case answer.Full:
			if o.bounced = append(o.bounced, answer.Ticket); len(o.bounced) == 1 {
				time.AfterFunc(o.pause.NextBackOff(), o.retry)
			}
			if answer.Unavailable {
				deliveries = append(deliveries, delivery{op: e.op, answer: answer})
			}
		default:
			delete(o.unanswered, answer.Ticket)
			deliveries = append(deliveries, delivery{op: e.op, answer: answer})
			o.pause.Reset()
		}
	}
	return deliveries
}

func (o *outbox) retry() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.resend(o.bounced)
}

// rewind makes all that is unanswered unsent again, for a new stream.
func (o *outbox) rewind() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.unsent = queue[envelope]{}
	o.resend(slices.Collect(maps.Keys(o.unanswered)))
}

// resend puts requests ahead of those that are still unsent, in their first order.
func (o *outbox) resend(tickets []uint64) {
	slices.Sort(tickets)
	var unsent queue[envelope]
	for _, ticket := range tickets {
		if e, ok := o.unanswered[ticket]; ok {
			unsent.push(e)
		}
	}
	for o.unsent.len() > 0 {
		unsent.push(o.unsent.pop())
	}
	o.unsent, o.bounced = unsent, nil
	o.wake.raise()
}
