package client_test

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/client"
)

// A proxy is a network that a test can break.
type proxy struct {
	addr string
	// frozen swallows bytes both ways, and deaf only those from the server. Connections stay open.
	frozen, deaf atomic.Bool

	mu    sync.Mutex
	conns []net.Conn
}

func newProxy(t *testing.T, target string) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	p := &proxy{addr: listener.Addr().String()}
	t.Cleanup(func() {
		listener.Close()
		p.cut()
	})
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", target)
			if err != nil {
				near.Close()
				continue
			}
			p.mu.Lock()
			p.conns = append(p.conns, near, far)
			p.mu.Unlock()
			go relay(far, near, p.frozen.Load)
			go relay(near, far, func() bool { return p.frozen.Load() || p.deaf.Load() })
		}
	}()
	return p
}

func relay(to, from net.Conn, swallow func() bool) {
	defer to.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if !swallow() {
			_, _ = to.Write(buffer[:n])
		}
	}
}

// cut closes every connection, and lets new ones work.
func (p *proxy) cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		conn.Close()
	}
	p.conns = nil
	p.frozen.Store(false)
	p.deaf.Store(false)
}

func via(addrs ...string) func(*client.Options) {
	return func(o *client.Options) { o.Addrs = addrs }
}
