package entity

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/writebehind"
)

// maxPending caps a world's unanswered requests.
const maxPending = 4096

// ErrClosed says that a world or its store has been closed.
var ErrClosed = errors.New("the world is closed")

// A World is live state that one process owns, under a claimed world key. It belongs to the game
// loop: it is not safe for concurrent use, and only Close and Abandon wait.
//
// Its snapshots and critical operations commit in the order they were asked for. No snapshot is
// captured until every earlier critical operation has been applied to memory, so none can undo one.
type World struct {
	store            *Store
	keys             *realm.Store // of its side
	hosts            *realm.Hosts // likewise
	name             string
	options          WorldOptions
	key, host, epoch int64

	// Shared with the background.
	answers    chan answer // has room for all that can be pending
	ready      chan struct{}
	due        atomic.Bool // an autosave
	lost       atomic.Pointer[api.Refusal]
	stop       context.CancelFunc
	background sync.WaitGroup

	// The game loop's own.
	sources    []source
	waiting    []*job // a snapshot that cannot be captured yet, and what is behind it
	running    int    // jobs in the queue, or whose callbacks have not returned
	pending    int
	version    int64
	polling    bool
	closed     bool
	autosaving bool
}

type answer struct {
	job *job
	err error
}

// Critical runs work in the background, in one transaction under the world's claim, and then calls
// apply inside Poll, to update memory if err is nil. Work must not touch live state, and
// may run again after a failure, but it commits at most once. A lost reply to the commit is resolved
// before apply is called, unless the claim is lost too: then err wraps [ErrOutcomeUnknown].
//
// If Critical returns an error, neither function is called.
func (w *World) Critical(work func(context.Context, *Tx) error, apply func(err error)) error {
	return w.ask(&job{world: w, work: work, done: apply})
}

func (w *World) ask(j *job) error {
	switch {
	case w.closed:
		return ErrClosed
	case w.lost.Load() != nil:
		return w.lost.Load()
	case w.pending >= maxPending:
		return api.Refuse(api.Code_BUSY, "", "%d requests are unanswered", w.pending)
	}
	w.add(j)
	return nil
}

func (w *World) add(j *job) {
	w.pending++
	w.waiting = append(w.waiting, j)
	w.advance()
}

// advance submits the waiting jobs in order. A snapshot waits until every earlier job has been answered.
func (w *World) advance() {
	for len(w.waiting) > 0 && (w.waiting[0].capture == nil || w.running == 0) {
		j := w.waiting[0]
		w.waiting[0], w.waiting = nil, w.waiting[1:]
		w.running++
		w.version++
		j.version = w.version
		reply := func(err error) {
			w.answers <- answer{j, err}
			w.wake()
		}
		var err error
		if j.capture != nil {
			err = j.capture()
		}
		if err == nil {
			_, err = w.store.queue.Submit(writebehind.Set[*job, error]{
				Kind: writebehind.Change, Keys: []int64{w.key}, Host: w.host, Work: j, Done: reply,
			})
		}
		if err != nil {
			reply(err)
		}
	}
}

// Poll calls back for the answers that have come, and captures a snapshot if one is due. Call it on
// every tick. Its error says that the world can no longer be saved, and must stop being played.
func (w *World) Poll() error {
	if w.closed {
		return ErrClosed
	}
	w.deliver()
	if !w.autosaving && w.due.Swap(false) {
		w.autosave()
	}
	return w.lost.Load().Err()
}

func (w *World) deliver() {
	if w.polling {
		return
	}
	w.polling = true
	defer func() { w.polling = false }()
	for range len(w.answers) {
		a := <-w.answers
		if refusal := api.RefusalOf(a.err); refusal.GetCode() == api.Code_CLAIM_LOST && refusal.Key == w.key {
			w.lose(refusal)
		}
		if a.job.done != nil {
			a.job.done(a.err)
		}
		w.running--
		w.pending--
	}
	w.advance()
}

// Ready is for a loop with no tick: it receives when Poll may have something to do.
func (w *World) Ready() <-chan struct{} { return w.ready }

func (w *World) wake() {
	select {
	case w.ready <- struct{}{}:
	default:
	}
}
