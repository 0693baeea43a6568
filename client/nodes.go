package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/cenkalti/backoff/v5"

	"github.com/nexus/nexus/api"
)

// ErrKeyRejected means that nexus does not accept Options.Key.
var ErrKeyRejected = errors.New("nexus rejected the API key")

// A node is one nexus process. Calls have a connection apart from the stream's, so that a
// backlog cannot hold up a pulse.
type node struct {
	addr          string
	stream, calls *connect.Client
	next          *node
}

// nodes is a ring of interchangeable nodes, of which one is in use. It is safe for concurrent use.
type nodes struct {
	options    Options
	current    atomic.Pointer[node]
	transports [2]*http.Transport
}

func newNodes(options Options) (*nodes, error) {
	n := &nodes{options: options, transports: [2]*http.Transport{newTransport(options), newTransport(options)}}
	ring := make([]node, len(options.Addrs))
	for i, addr := range options.Addrs {
		base, err := baseURL(addr, options.TLS != nil)
		if err != nil {
			return nil, err
		}
		dial := func(transport *http.Transport) *connect.Client {
			return connect.NewClient(connecthttp.NewTransport(bearer{transport, options.Key}, base,
				connecthttp.WithCodecs(&api.Codec{}), connecthttp.WithCompressors(), connecthttp.WithReadMaxBytes(0)))
		}
		ring[i] = node{addr, dial(n.transports[0]), dial(n.transports[1]), &ring[(i+1)%len(ring)]}
	}
	n.current.Store(&ring[0])
	return n, nil
}

func baseURL(addr string, secure bool) (string, error) {
	base := addr
	switch {
	case strings.Contains(addr, "://"):
	case secure:
		base = "https://" + addr
	default:
		base = "http://" + addr
	}
	parsed, err := url.Parse(base)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", fmt.Errorf("the address %q is neither host:port nor an http or https URL", addr)
	}
	return strings.TrimSuffix(base, "/"), nil
}

func newTransport(options Options) *http.Transport {
	var protocols http.Protocols
	protocols.SetHTTP2(true)
	protocols.SetUnencryptedHTTP2(true)
	return &http.Transport{
		Protocols:           &protocols,
		DialContext:         (&net.Dialer{Timeout: options.Timeout}).DialContext,
		TLSClientConfig:     options.TLS.Clone(),
		TLSHandshakeTimeout: options.Timeout,
		DisableCompression:  true,
		// Pings tell a frozen or vanished node from one that is only waiting for its database.
		HTTP2: &http.HTTP2Config{
			SendPingTimeout:  options.Timeout / 2,
			PingTimeout:      options.Timeout / 2,
			WriteByteTimeout: options.Timeout,
		},
	}
}

// bearer signs requests. It follows no redirect, so the key goes only where it was meant to.
type bearer struct {
	transport *http.Transport
	key       string
}

func (b bearer) Do(request *http.Request) (*http.Response, error) {
	request.Header.Set("Authorization", "Bearer "+b.key)
	return b.transport.RoundTrip(request)
}

// failed moves on from a node, unless another caller already has, and explains the error.
func (n *nodes) failed(at *node, err error) error {
	n.current.CompareAndSwap(at, at.next)
	if connect.CodeOf(err) == connect.CodeUnauthenticated {
		return fmt.Errorf("%s: %w: %w", at.addr, ErrKeyRejected, err)
	}
	return fmt.Errorf("%s: %w", at.addr, err)
}

func (n *nodes) close() {
	for _, transport := range n.transports {
		transport.CloseIdleConnections()
	}
}

func newBackoff() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval:     5 * time.Millisecond,
		MaxInterval:         time.Second,
		Multiplier:          2,
		RandomizationFactor: backoff.DefaultRandomizationFactor,
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
