package server

import (
	"context"
	"sync"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/writebehind"
)

const (
	// maxUnsent is how much a stream's unsent answers may hold. Past it the stream's requests are
	// left unread and loaded data is dropped, so a caller that stops reading harms only itself.
	maxUnsent = 16 << 20
	// frameSize keeps a message of many answers well below what gRPC clients accept by default.
	frameSize      = 256 << 10
	answerOverhead = 128
)

// An outbox carries one stream's answers from the workers, which must not block, to the network, which may.
type outbox struct {
	filled, emptied chan struct{}
	cancelLoad      func(writebehind.Ticket)

	mu       sync.Mutex
	frames   []frame
	unsent   int // bytes, with those being sent
	expected int
	loads    map[uint64]*reply
	noMore   bool
	closed   bool
}

type frame struct {
	answers []*api.Answer
	size    int
}

// A reply is the place of one request's answer.
type reply struct {
	outbox  *outbox
	ticket  uint64
	load    writebehind.Ticket
	isLoad  bool
	settled bool
}

func newOutbox(cancelLoad func(writebehind.Ticket)) *outbox {
	return &outbox{filled: make(chan struct{}, 1), emptied: make(chan struct{}, 1), cancelLoad: cancelLoad, loads: map[uint64]*reply{}}
}

func signal(event chan struct{}) {
	select {
	case event <- struct{}{}:
	default:
	}
}

func (o *outbox) expect(ticket uint64, isLoad bool) *reply {
	r := &reply{outbox: o, ticket: ticket, isLoad: isLoad}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.expected++
	if isLoad {
		o.loads[ticket] = r
	}
	return r
}

func (r *reply) queuedAs(load writebehind.Ticket) {
	if r.isLoad {
		r.outbox.mu.Lock()
		defer r.outbox.mu.Unlock()
		r.load = load
	}
}

// settle reports whether the reply was still open. The caller holds the lock.
func (r *reply) settle() bool {
	if r.settled {
		return false
	}
	r.settled = true
	r.outbox.expected--
	if r.isLoad && r.outbox.loads[r.ticket] == r {
		delete(r.outbox.loads, r.ticket)
	}
	signal(r.outbox.filled)
	return true
}

// send copies the answer, which merged saves share.
func (r *reply) send(a *api.Answer) {
	answer := &api.Answer{
		Ticket: r.ticket, Refusal: a.Refusal, Full: a.Full, Unavailable: a.Unavailable,
		Key: a.Key, Epoch: a.Epoch, Snapshot: a.Snapshot, List: a.List, Effects: a.Effects,
	}
	size := answer.SizeVT() + answerOverhead
	o := r.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	if !r.settle() || o.closed {
		return
	}
	if o.unsent > maxUnsent && (a.Snapshot != nil || a.List != nil) { // a resend loads it again
		answer, size = &api.Answer{Ticket: r.ticket, Full: true}, answerOverhead
	}
	if len(o.frames) == 0 || o.frames[len(o.frames)-1].size+size > frameSize {
		o.frames = append(o.frames, frame{})
	}
	last := &o.frames[len(o.frames)-1]
	last.answers, last.size, o.unsent = append(last.answers, answer), last.size+size, o.unsent+size
}

// flush sends what is waiting, and reports whether the stream has nothing more to come.
func (o *outbox) flush(send func(*api.Answers) error) (finished bool, err error) {
	o.mu.Lock()
	frames, finished := o.frames, o.noMore && o.expected == 0
	o.frames = nil
	o.mu.Unlock()
	for i, frame := range frames {
		if err := send(&api.Answers{Answers: frame.answers}); err != nil {
			return false, err
		}
		frames[i].answers = nil
		o.mu.Lock()
		o.unsent -= frame.size
		o.mu.Unlock()
		signal(o.emptied)
	}
	return finished, nil
}

func (o *outbox) awaitRoom(ctx context.Context) error {
	for {
		o.mu.Lock()
		room := o.unsent <= maxUnsent
		o.mu.Unlock()
		if room {
			return ctx.Err()
		}
		select {
		case <-o.emptied:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (o *outbox) expectNoMore() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.noMore = true
	signal(o.filled)
}

func (o *outbox) cancel(ticket uint64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if r := o.loads[ticket]; r != nil && r.settle() {
		o.cancelLoad(r.load)
	}
}

// close drops the loads that nobody is left to hear of. Writes go on, and a resend finds them done.
func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed, o.frames = true, nil
	for _, r := range o.loads {
		o.cancelLoad(r.load)
	}
}
