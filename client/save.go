package client

import (
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
)

// Save saves now, or as soon as the claim's earlier work is answered. The answer is [Saved].
// Calls that wait for the same turn share one save and one ticket.
func (c *Claim) Save() Ticket { return Ticket{c.save(false)} }

func (c *Claim) save(autosave bool) *operation {
	if c.Held() && c.keyQueue.waiting.len() > 0 {
		if last := c.keyQueue.waiting.last(); !last.started && last.isSave() {
			last.autosave = last.autosave && autosave
			return last
		}
	}
	// Saves are most of the work, so what they need is allocated together.
	all := &struct {
		request api.Request
		save    api.Request_Save
	}{}
	all.request.Request = &all.save
	op := &operation{request: &all.request, autosave: autosave, asked: c.host.autosaves.now()}
	c.enqueue(op)
	return op
}

func (op *operation) isSave() bool {
	_, ok := op.request.Request.(*api.Request_Save)
	return ok
}

// LogOut makes a last save and ends the claim, together. The answer is [Released]; stop changing
// the claim until then. If it is refused the claim stands: correct it and try again, or [Claim.Abandon].
func (c *Claim) LogOut() Ticket { return c.release(&api.ReleaseRequest{}) }

// Abandon ends the claim and discards its unsaved changes. The answer is [Released].
func (c *Claim) Abandon() Ticket { return c.release(&api.ReleaseRequest{Save: c.name()}) }

// HandOff is LogOut, after which only the given host may claim the key for a time:
// at most the lease, which is also what 0 means.
func (c *Claim) HandOff(host int64, within time.Duration) Ticket {
	request := &api.ReleaseRequest{ReserveFor: host}
	if within != 0 {
		request.ReserveTime = durationpb.New(within)
	}
	return c.release(request)
}

func (c *Claim) release(request *api.ReleaseRequest) Ticket {
	request.Operation = newOperationID()
	op := &operation{request: &api.Request{Request: &api.Request_Release{Release: request}}}
	if c.leaving++; c.leaving == 1 {
		c.enqueue(op)
	} else if op.claims = []*Claim{c}; c.host.admit(op) {
		c.host.enqueue(op, []int64{c.key})
	}
	return Ticket{op}
}

// enqueue passes the caps by: the work that it adds is bounded by the number of claims.
func (c *Claim) enqueue(op *operation) {
	op.claims = []*Claim{c}
	c.host.count(op)
	if c.Held() {
		c.keyQueue.waiting.push(op)
		op.keyQueues = []*keyQueue{c.keyQueue}
	}
	c.host.start(op)
}
