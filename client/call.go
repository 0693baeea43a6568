package client

import (
	"context"
	"errors"

	"connectrpc.com/connect/v2"

	"github.com/nexus/nexus/api"
)

// maxCalls keeps a burst of plain calls from crowding out the pulses that share their connection.
const maxCalls = 32

// A unary is one attempt at a plain call. It must be safe to repeat.
type unary[T any] func(context.Context, *connect.Client) (T, error)

// call tries one node after another until it has an answer or a refusal, or ctx ends.
// It shows each failure to persist, which says whether to go on.
func call[T any](ctx context.Context, n *nodes, attempt unary[T], persist func(error) bool) (T, error) {
	for pause := newBackoff(); ; {
		at := n.current.Load()
		limited, cancel := context.WithTimeout(ctx, n.options.Timeout)
		answer, err := attempt(limited, at.calls)
		cancel()
		if err == nil || ctx.Err() != nil {
			return answer, err
		}
		if refusal := api.RefusalOf(err); refusal != nil {
			return answer, refusal
		}
		if connect.CodeOf(err) == connect.CodePermissionDenied { // The key lacks a scope.
			return answer, api.Refuse(api.Code_FORBIDDEN, "", "%v", err)
		}
		err = n.failed(at, err)
		if !persist(err) {
			return answer, err
		}
		if !sleep(ctx, pause.NextBackOff()) {
			return answer, errors.Join(ctx.Err(), err)
		}
	}
}

func always(error) bool { return true }

func unlessKeyRejected(err error) bool { return !errors.Is(err, ErrKeyRejected) }

// ask makes a plain call in the background. During a later Poll, answered turns its answer into
// an event, or into nil for none. A refusal becomes Refused. Calls are in no order among
// themselves, and whatever attempt reads must be a copy that the game cannot change.
func ask[T any](h *Host, attempt unary[T], answered func(Ticket, T) Event) Ticket {
	return askInSteps(h, h.callSlots, func() (T, error) { return call(h.alive, h.nodes, attempt, always) }, answered)
}

// askInSteps is ask for an answer that takes several calls. It holds one of the slots until it has it.
func askInSteps[T any](h *Host, slots chan struct{}, steps func() (T, error), answered func(Ticket, T) Event) Ticket {
	op := &operation{}
	if !h.admit(op) {
		return Ticket{op}
	}
	h.background.Go(func() {
		slots <- struct{}{}
		defer func() { <-slots }()
		answer, err := steps()
		if refusal := api.RefusalOf(err); refusal != nil {
			h.refuse(op, refusal)
		} else if err == nil {
			h.inbox.run(func() {
				h.finish(op)
				h.emit(answered(Ticket{op}, answer))
			})
		}
	})
	return Ticket{op}
}
