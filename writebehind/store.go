package writebehind

import (
	"context"
	"errors"
)

// Store does the work W and gives the answers A. Commit, Load and Abandon return
// one Outcome per work, in order, or an error for the whole batch. They are
// called concurrently, and may be given the same work again after any failure.
type Store[W, A any] interface {
	// Commit applies a batch in order. When a set must retry, every later set that
	// shares a key with it, or with another that is held back, gets ErrBehind.
	Commit(ctx context.Context, batch []W) ([]Outcome[A], error)
	// Load is Commit for sets of the kind Load.
	Load(ctx context.Context, batch []W) ([]Outcome[A], error)
	// Abandon records "busy", or finds the first answer, for transfers that were
	// taken out of the queue. It runs on a save worker and holds no keys.
	// Stuck has the key at fault for each, or 0.
	Abandon(ctx context.Context, batch []W, stuck []Key) ([]Outcome[A], error)
	// Merge combines two saves of one key, and gives the size of the result. It
	// must not change its arguments. It runs under the queue's lock, so it must be
	// quick and must not call the queue.
	Merge(waiting, arriving W) (merged W, bytes int, ok bool)
}

// Outcome is what became of one set of a batch.
type Outcome[A any] struct {
	// Answer is final, whether it says "committed" or "refused".
	Answer A
	// Retry, when not nil, says that the set is not done and must be tried again.
	Retry error
	// Stuck, with Retry, is the key at fault, or 0.
	Stuck Key
}

var (
	// ErrBehind is the Retry of a set that was not tried only because an earlier one
	// of the batch must retry, or has used up the store's room. It does not count as an attempt.
	ErrBehind = errors.New("behind a set that must retry")
	// ErrUnavailable is wrapped in a batch's error when the database is away.
	ErrUnavailable = errors.New("the database is unavailable")
)

// Key is what work is ordered by.
type Key = int64

// Kind says how the queue may treat a set.
type Kind int

const (
	// Save names one key, and may merge with the save before it.
	Save Kind = iota
	// Change never merges and is never abandoned.
	Change
	// Transfer never merges, and is abandoned if it names a stuck key.
	Transfer
	// Load runs on a load worker, and may be cancelled.
	Load
)

// Set is one piece of work, and where to send its answer.
type Set[W, A any] struct {
	Kind Kind
	// Keys are distinct. A set with none is ordered with nothing.
	Keys []Key
	// Host is whose cap the set counts against.
	Host int64
	// Bytes is the memory that Work holds.
	Bytes int
	Work  W
	// Done is called exactly once, under the queue's lock, so it must not block or
	// call the queue. It is not called for a cancelled load, nor for work that is
	// left when Drain gives up.
	Done func(A)
}

// Ticket names a submitted load. The zero Ticket names nothing.
type Ticket struct{ id int64 }
