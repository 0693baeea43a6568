package client

import (
	"context"
	"sync"
	"time"

	"github.com/nexus/nexus/api"
)

// A stream is one Exchange with one node.
type stream struct {
	node *node
	stop context.CancelFunc
}

// keepStream holds a stream open to some node for as long as the host lives.
func (h *Host) keepStream() {
	for pause := newBackoff(); ; {
		at, opened := h.nodes.current.Load(), time.Now()
		err := h.exchange(at)
		if h.alive.Err() != nil {
			return
		}
		h.options.Log.Warn("the stream to nexus broke; unanswered work will be sent again", "error", h.nodes.failed(at, err))
		h.pulseNow.raise()
		if time.Since(opened) > h.options.Timeout {
			pause.Reset()
		}
		if !sleep(h.alive, pause.NextBackOff()) {
			return
		}
	}
}

// exchange sends all that is unanswered and whatever follows, until the stream breaks.
func (h *Host) exchange(at *node) error {
	var sender sync.WaitGroup
	defer sender.Wait()
	ctx, stop := context.WithCancel(h.alive)
	defer stop()
	h.stream.Store(&stream{at, stop})

	exchange, err := api.NewStateServiceClient(at.stream).Exchange(ctx)
	if err != nil {
		return err
	}
	err = exchange.SendHeaders()
	// While the request's body is open, net/http does not let a context interrupt a read.
	context.AfterFunc(ctx, func() { _ = exchange.Close() })
	if err != nil {
		return err
	}
	h.outbox.rewind()
	sender.Go(func() { h.sendFrames(ctx, exchange) })
	var deliveries []delivery
	for {
		answers, err := exchange.Receive()
		if err != nil {
			return err
		}
		deliveries = h.outbox.settle(answers.Answers, deliveries[:0])
		h.inbox.add(deliveries...)
		clear(deliveries)
	}
}

// sendFrames never waits to fill a message: what gathers during one write is the next batch.
// When a write fails it just returns, since the receiving side is told why.
func (h *Host) sendFrames(ctx context.Context, exchange api.StateServiceExchangeClientStream) {
	var frame api.Requests
	for {
		clear(frame.Requests)
		if frame.Requests = h.outbox.frame(frame.Requests[:0]); len(frame.Requests) > 0 {
			if exchange.Send(&frame) != nil {
				return
			}
			continue
		}
		select {
		case <-h.outbox.wake:
		case <-ctx.Done():
			return
		}
	}
}

// leaveFailedNode breaks a stream to a node that calls have given up on. Such a node may be up,
// yet cut off from the database.
func (h *Host) leaveFailedNode() {
	if s := h.stream.Load(); s != nil && s.node != h.nodes.current.Load() {
		s.stop()
	}
}
