// Package link is a relay on loopback that breaks in the ways that networks do.
package link

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Link keeps its address while its target comes and goes. It is safe for concurrent use.
type Link struct {
	Addr string

	delay atomic.Int64
	lost  atomic.Pointer[loss]

	mu               sync.Mutex
	network, address string
	wires            map[*wire]bool
}

// A wire is one relayed connection. Its first end is the caller's.
type wire struct {
	ends [2]net.Conn
	deaf [2]atomic.Bool // whether nothing reaches that end any more, not even the other's close
}

type loss struct {
	marker []byte
	done   chan struct{}
}

// New listens until the test ends.
func New(t testing.TB) *Link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	l := &Link{Addr: listener.Addr().String(), wires: map[*wire]bool{}}
	go func() {
		for caller, err := listener.Accept(); err == nil; caller, err = listener.Accept() {
			go l.relay(caller)
		}
	}()
	t.Cleanup(func() {
		_ = listener.Close()
		l.Cut()
	})
	return l
}

// LeadTo sets the target of new connections.
func (l *Link) LeadTo(network, address string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.network, l.address = network, address
}

// Cut closes every connection.
func (l *Link) Cut() { l.each((*wire).close) }

// Silence makes every connection swallow all that is sent on it, for good. New ones work.
func (l *Link) Silence() {
	l.each(func(w *wire) {
		w.deaf[0].Store(true)
		w.deaf[1].Store(true)
	})
}

// HalfClose ends one direction of every connection, and leaves the other as it is.
func (l *Link) HalfClose(towardsTarget bool) {
	end := 0
	if towardsTarget {
		end = 1
	}
	l.each(func(w *wire) {
		w.deaf[end].Store(true)
		_ = w.ends[end].(interface{ CloseWrite() error }).CloseWrite()
	})
}

// Delay holds back whatever is sent, either way. 0 ends that.
func (l *Link) Delay(d time.Duration) { l.delay.Store(int64(d)) }

// LoseReply cuts a connection in place of the next reply that holds the marker, and then closes the channel.
func (l *Link) LoseReply(marker string) <-chan struct{} {
	next := &loss{[]byte(marker), make(chan struct{})}
	l.lost.Store(next)
	return next.done
}

func (l *Link) each(do func(*wire)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for w := range l.wires {
		do(w)
	}
}

func (l *Link) relay(caller net.Conn) {
	l.mu.Lock()
	target, err := net.Dial(l.network, l.address)
	if err != nil {
		l.mu.Unlock()
		_ = caller.Close()
		return
	}
	w := &wire{ends: [2]net.Conn{caller, target}}
	l.wires[w] = true
	l.mu.Unlock()

	var both sync.WaitGroup
	both.Go(func() { l.carry(w, 0, 1) })
	both.Go(func() { l.carry(w, 1, 0) })
	both.Wait()
	w.close()
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.wires, w)
}

func (l *Link) carry(w *wire, from, to int) {
	for buffer := make([]byte, 64<<10); ; {
		n, err := w.ends[from].Read(buffer)
		time.Sleep(time.Duration(l.delay.Load()))
		switch deaf := w.deaf[to].Load(); {
		case deaf && err != nil:
			return
		case deaf:
		case err != nil, to == 0 && l.loses(buffer[:n]):
			w.close()
			return
		default:
			_, _ = w.ends[to].Write(buffer[:n]) // the other direction notices a broken end
		}
	}
}

func (l *Link) loses(reply []byte) bool {
	next := l.lost.Load()
	if next == nil || !bytes.Contains(reply, next.marker) || !l.lost.CompareAndSwap(next, nil) {
		return false
	}
	close(next.done)
	return true
}

func (w *wire) close() {
	for _, end := range w.ends {
		_ = end.Close()
	}
}
