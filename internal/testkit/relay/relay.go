// Package relay forwards connections on loopback, and breaks them in the ways that networks do.
package relay

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The two ends of a connection.
const (
	caller = iota
	target
)

// A Relay keeps its address while its target comes and goes. It is safe for concurrent use.
type Relay struct {
	Addr string

	delay    atomic.Int64
	dropping [2]atomic.Bool // whether data for that end is dropped, on every connection
	edit     atomic.Pointer[func(reply []byte) []byte]

	mu               sync.Mutex
	network, address string
	connections      map[*connection]bool
}

type connection struct {
	ends     [2]net.Conn
	silenced [2]atomic.Bool // whether nothing reaches that end any more, not even the other's close
}

// New listens until the test ends. It has no target yet.
func New(t testing.TB) *Relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	r := &Relay{Addr: listener.Addr().String(), connections: map[*connection]bool{}}
	go func() {
		for accepted, err := listener.Accept(); err == nil; accepted, err = listener.Accept() {
			go r.serve(accepted)
		}
	}()
	t.Cleanup(func() {
		_ = listener.Close()
		r.Cut()
	})
	return r
}

// To returns a relay to a TCP address.
func To(t testing.TB, address string) *Relay {
	r := New(t)
	r.SetTarget("tcp", address)
	return r
}

// SetTarget says where new connections go.
func (r *Relay) SetTarget(network, address string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.network, r.address = network, address
}

// Cut closes every connection. New ones work.
func (r *Relay) Cut() {
	r.each((*connection).close)
	r.dropping[caller].Store(false)
	r.dropping[target].Store(false)
}

// DropReplies drops what the target sends, on new connections too, until Cut.
func (r *Relay) DropReplies() { r.dropping[caller].Store(true) }

// DropAll is DropReplies for both directions.
func (r *Relay) DropAll() {
	r.dropping[target].Store(true)
	r.DropReplies()
}

// Silence makes every open connection drop all that is sent on it, for good. New ones work.
func (r *Relay) Silence() {
	r.each(func(c *connection) {
		c.silenced[caller].Store(true)
		c.silenced[target].Store(true)
	})
}

// HalfClose ends one direction of every connection, and leaves the other as it is.
func (r *Relay) HalfClose(towardsTarget bool) {
	end := caller
	if towardsTarget {
		end = target
	}
	r.each(func(c *connection) {
		c.silenced[end].Store(true)
		_ = c.ends[end].(interface{ CloseWrite() error }).CloseWrite()
	})
}

// Delay holds back whatever is sent, either way. 0 ends that.
func (r *Relay) Delay(d time.Duration) { r.delay.Store(int64(d)) }

// LoseReply cuts a connection in place of the next reply that holds the marker, and then closes the channel.
func (r *Relay) LoseReply(marker string) <-chan struct{} {
	var lost atomic.Bool
	done := make(chan struct{})
	r.edit.Store(new(func(reply []byte) []byte {
		if bytes.Contains(reply, []byte(marker)) && !lost.Swap(true) {
			close(done)
			return nil
		}
		return reply
	}))
	return done
}

func (r *Relay) each(do func(*connection)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for c := range r.connections {
		do(c)
	}
}

func (r *Relay) serve(accepted net.Conn) {
	r.mu.Lock()
	dialed, err := net.Dial(r.network, r.address)
	if err != nil {
		r.mu.Unlock()
		_ = accepted.Close()
		return
	}
	c := &connection{ends: [2]net.Conn{caller: accepted, target: dialed}}
	r.connections[c] = true
	r.mu.Unlock()

	var both sync.WaitGroup
	both.Go(func() { r.forward(c, caller, target) })
	both.Go(func() { r.forward(c, target, caller) })
	both.Wait()
	c.close()
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.connections, c)
}

func (r *Relay) forward(c *connection, from, to int) {
	for buffer := make([]byte, 64<<10); ; {
		n, err := c.ends[from].Read(buffer)
		time.Sleep(time.Duration(r.delay.Load()))
		data, silenced := buffer[:n], c.silenced[to].Load()
		if edit := r.edit.Load(); edit != nil && to == caller && err == nil && !silenced {
			data = (*edit)(data)
		}
		switch {
		case silenced && err != nil:
			return
		case err != nil, data == nil:
			c.close()
			return
		case !silenced && !r.dropping[to].Load():
			_, _ = c.ends[to].Write(data) // the other direction notices a broken end
		}
	}
}

func (c *connection) close() {
	for _, end := range c.ends {
		_ = end.Close()
	}
}
