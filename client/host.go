package client

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
)

// A Host is one run of a game server, as nexus knows it. It is not safe for concurrent use.
type Host struct {
	// Shared with the background.
	options    Options
	nodes      *nodes
	outbox     *outbox
	inbox      inbox
	stream     atomic.Pointer[stream]
	population atomic.Int32
	pulseNow   signal
	callSlots  chan struct{}
	shopSlots  chan struct{} // apart, since purchases may wait for another database
	alive      context.Context
	stop       context.CancelFunc
	background sync.WaitGroup

	// The game loop's own.
	id           int64
	keyQueues    map[int64]*keyQueue
	ids          idPool
	autosaves    schedule
	arrived      queue[delivery]
	events       queue[Event]
	pending      int
	pendingBytes int
	outage       error
	ended        bool // by nexus, and not yet registered anew
	closed       bool
}

// Connect registers a new host. It keeps trying the addresses until ctx ends, unless the key is
// rejected. ctx does not bound the host's life: [Host.Close] ends that.
func Connect(ctx context.Context, options Options) (*Host, error) {
	h, err := newHost(options)
	if err != nil {
		return nil, fmt.Errorf("connect to nexus: %w", err)
	}
	s, err := h.register(ctx, func(err error) bool {
		h.options.Log.Warn("cannot register with nexus", "error", err)
		return unlessKeyRejected(err)
	})
	if err != nil {
		h.shutDown()
		return nil, fmt.Errorf("connect to nexus: %w", err)
	}
	h.begin(s)
	h.background.Go(h.keepStream)
	h.background.Go(func() { h.keepSession(s) })
	return h, nil
}

func newHost(options Options) (*Host, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	h := &Host{
		options:   options,
		outbox:    newOutbox(),
		inbox:     inbox{ready: newSignal()},
		pulseNow:  newSignal(),
		callSlots: make(chan struct{}, maxCalls), shopSlots: make(chan struct{}, maxCalls),
		keyQueues: map[int64]*keyQueue{},
	}
	if h.nodes, err = newNodes(options); err != nil {
		return nil, err
	}
	h.autosaves.init(h.inbox.ready)
	h.alive, h.stop = context.WithCancel(context.Background())
	return h, nil
}

// ID is the host's number, which a handoff names. It changes with a [Registered] event.
func (h *Host) ID() int64 { return h.id }

// Pending counts the requests whose answers have not been polled, autosaves among them.
func (h *Host) Pending() int { return h.pending }
