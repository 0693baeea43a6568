package client

import (
	"sync"

	"github.com/nexus/nexus/api"
)

// A signal wakes one waiter. Raising it never blocks.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// A delivery is an operation's answer, or else other work for the game loop.
type delivery struct {
	op     *operation
	answer *api.Answer
	work   func()
}

// The inbox is the only way from the background to the game loop. It is safe for concurrent use.
type inbox struct {
	ready signal

	mu         sync.Mutex
	deliveries []delivery
}

func (in *inbox) add(deliveries ...delivery) {
	if len(deliveries) == 0 {
		return
	}
	in.mu.Lock()
	in.deliveries = append(in.deliveries, deliveries...)
	in.mu.Unlock()
	in.ready.raise()
}

// run has the game loop do work during a later Poll.
func (in *inbox) run(work func()) { in.add(delivery{work: work}) }

// moveTo empties the inbox onto the end of a queue.
func (in *inbox) moveTo(q *queue[delivery]) {
	in.mu.Lock()
	defer in.mu.Unlock()
	q.push(in.deliveries...)
	clear(in.deliveries)
	in.deliveries = in.deliveries[:0]
}
