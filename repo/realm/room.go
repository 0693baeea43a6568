package realm

import (
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/nexus/nexus/models/realm"
)

// Sizes here are estimates of loaded keys. Encoding a reply takes as much again, twice over.
const (
	// ReplyBudget bounds all of a node's replies together, from when they are loaded until they are written.
	ReplyBudget = 32 << 20
	// smallReply is free, so that callers who never read their replies keep no ordinary player from logging in.
	smallReply = 128 << 10
	// maxReply is passed only by a reply's first key.
	maxReply = 8 << 20
	// maxLoadedBytes bounds a batch. Once it has this much to load, further loads and claims wait for the next.
	maxLoadedBytes = 16 << 20
)

// loadedBytes estimates the memory that keys take once they are loaded.
func loadedBytes(keys ...*realm.Key) (bytes int64) {
	const perItem = 320
	for _, key := range keys {
		if key != nil {
			bytes += int64(key.ItemCount)*perItem + key.DataBytes
		}
	}
	return bytes
}

// Room is one reply's share of the node's budget.
type Room struct {
	budget *semaphore.Weighted

	mu         sync.Mutex
	size, held int64
	closed     bool
}

// NewRoom returns an empty share of a budget of ReplyBudget.
func NewRoom(budget *semaphore.Weighted) *Room { return &Room{budget: budget} }

// take reports whether the reply may grow by so much. A key that is larger than the budget waits to have it all.
func (r *Room) take(bytes int64) bool {
	if r == nil {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.size > 0 && r.size+bytes > maxReply {
		return false
	}
	if more := min(r.size+bytes-smallReply, ReplyBudget) - r.held; more > 0 && !r.closed {
		if !r.budget.TryAcquire(more) {
			return false
		}
		r.held += more
	}
	r.size += bytes
	return true
}

// giveBack undoes a take, for an attempt that has failed.
func (r *Room) giveBack(bytes int64) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.size -= bytes
	r.holdAtMost(r.size - smallReply)
}

// Size estimates the reply's bytes.
func (r *Room) Size() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.size
}

// Close returns the share, once the reply is written or its caller has gone.
func (r *Room) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	r.holdAtMost(0)
}

func (r *Room) holdAtMost(bytes int64) {
	if excess := r.held - max(bytes, 0); excess > 0 {
		r.budget.Release(excess)
		r.held -= excess
	}
}

// A booking is the room that one attempt at a batch has taken.
type booking struct {
	bytes int64
	taken map[*Room]int64
}

// isFull reports whether the batch has enough to load.
func (b *booking) isFull() bool { return b.bytes >= maxLoadedBytes }

func (b *booking) take(room *Room, keys ...*realm.Key) bool {
	bytes := loadedBytes(keys...)
	if !room.take(bytes) {
		return false
	}
	if b.taken == nil {
		b.taken = map[*Room]int64{}
	}
	b.bytes, b.taken[room] = b.bytes+bytes, b.taken[room]+bytes
	return true
}

// cancel gives back the room of work that is to be tried again.
func (b *booking) cancel(room *Room) {
	room.giveBack(b.taken[room])
	delete(b.taken, room)
}

// cancelIf gives all the room back if the attempt has failed.
func (b *booking) cancelIf(err error) {
	if err != nil {
		for room := range b.taken {
			b.cancel(room)
		}
	}
}
