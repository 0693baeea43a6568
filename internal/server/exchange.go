package server

import (
	"context"
	"errors"
	"io"

	"connectrpc.com/connect/v2"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/writebehind"
)

// An exchange is one stream: a goroutine takes requests in, and the handler sends answers out.
type exchange struct {
	*Server
	outbox     *outbox
	turnedBack turnedBack
}

func (s stateService) exchange(ctx context.Context, _ connect.Spec, stream connect.ServerStream) error {
	if s.draining.Load() {
		return shuttingDown()
	}
	if err := stream.SendHeaders(); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	e := &exchange{Server: s.Server, outbox: newOutbox(s.queue.Cancel)}
	defer e.outbox.close()
	go func() {
		switch err := e.receive(ctx, stream); {
		case errors.Is(err, io.EOF):
			e.outbox.expectNoMore()
		case !errors.Is(err, writebehind.ErrClosed): // during the drain, what was taken in is still answered
			stop(err)
		}
	}()

	for drained := false; !drained; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-s.drained:
			drained = true
		case <-e.outbox.filled:
		}
		finished, err := e.outbox.flush(func(answers *api.Answers) error { return stream.Send(answers) })
		if err != nil || finished {
			return err
		}
	}
	return shuttingDown()
}

func shuttingDown() error {
	return connect.NewError(connect.CodeUnavailable, "this node is shutting down: resend what is unanswered to another")
}

func (e *exchange) receive(ctx context.Context, stream connect.ServerStream) error {
	for {
		if err := e.outbox.awaitRoom(ctx); err != nil {
			return err
		}
		frame := &api.Requests{}
		if err := stream.Receive(frame); err != nil {
			return err
		}
		if err := e.takeFrame(frame.Requests); err != nil {
			return err
		}
	}
}

func (e *exchange) takeFrame(requests []*api.Request) error {
	if len(requests) > api.MaxFrameCount {
		return api.Refuse(api.Code_TOO_LARGE, "requests", "is over the limit of %d in one message", api.MaxFrameCount)
	}
	defer e.queue.Hold()()
	for _, request := range requests {
		if err := e.take(request); err != nil {
			return err
		}
	}
	return nil
}

func (e *exchange) take(request *api.Request) error {
	if request.GetCancel() {
		e.turnedBack.remove(request.Ticket)
		e.outbox.cancel(request.Ticket)
		return nil
	}
	reply := e.outbox.expect(request.Ticket, request.IsRead())
	work, refusal := e.prepare(request)
	if refusal != nil {
		reply.send(&api.Answer{Refusal: refusal})
		return nil //nolint:nilerr // A refusal is an answer, and the stream goes on.
	}
	keys, err := work.Keys(), writebehind.ErrFull
	if !e.turnedBack.blocks(request.Ticket, keys) {
		var queued writebehind.Ticket
		if queued, err = e.submit(work, keys, reply.send); err == nil {
			reply.queuedAs(queued)
			e.turnedBack.remove(request.Ticket)
			return nil
		}
	}
	if errors.Is(err, writebehind.ErrClosed) {
		return err
	}
	reply.send(&api.Answer{Full: true, Unavailable: e.turnsAway(work.GetClaim())})
	if work.IsRead() { // nothing has to wait for a read
		return nil
	}
	return e.turnedBack.add(request.Ticket, keys)
}
