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

var errProxyLimit = errors.New("a proxy in front of nexus takes no call of this size: raise its limit on a request's body")

// A node is one nexus process.
type node struct {
	addr   string
	client *connect.Client
	next   *node
}

// nodes is a ring of interchangeable nodes, of which one is in use. It is safe for concurrent use.
type nodes struct {
	options   Options
	current   atomic.Pointer[node]
	transport *http.Transport
}

func newNodes(options Options) (*nodes, error) {
	// HTTP/1.1 passes every proxy, and gives each call a connection of its own, so that no round can hold up a pulse.
	n := &nodes{options: options, transport: &http.Transport{
		DialContext: (&net.Dialer{}).DialContext, TLSClientConfig: options.TLS.Clone(), DisableCompression: true,
		MaxIdleConnsPerHost: 2*maxCalls + 2, IdleConnTimeout: time.Minute,
	}}
	ring := make([]node, len(options.Addrs))
	for i, addr := range options.Addrs {
		base, err := baseURL(addr, options.TLS != nil)
		if err != nil {
			return nil, err
		}
		ring[i] = node{addr, connect.NewClient(connecthttp.NewTransport(bearer{n.transport, options.Key}, base,
			connecthttp.WithCodecs(&api.Codec{}), connecthttp.WithCompressors(), connecthttp.WithReadMaxBytes(0))), &ring[(i+1)%len(ring)]}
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

// bearer signs requests. It follows no redirect, so the key goes only where it was meant to.
type bearer struct {
	transport *http.Transport
	key       string
}

func (b bearer) Do(request *http.Request) (*http.Response, error) {
	request.Header.Set("Authorization", "Bearer "+b.key)
	response, err := b.transport.RoundTrip(request)
	switch {
	case err != nil:
	case response.StatusCode == http.StatusRequestEntityTooLarge:
		return nil, errors.Join(errProxyLimit, response.Body.Close())
	// This says nothing of an earlier attempt, so it must not pass for nexus's refusal, which is in JSON.
	case response.StatusCode == http.StatusForbidden && !strings.HasPrefix(response.Header.Get("Content-Type"), "application/json"):
		return nil, errors.Join(errors.New("a proxy in front of nexus forbids the call"), response.Body.Close())
	}
	return response, err
}

// failed moves on from a node, unless another caller already has, and explains the error.
func (n *nodes) failed(at *node, err error) error {
	n.current.CompareAndSwap(at, at.next)
	if connect.CodeOf(err) == connect.CodeUnauthenticated {
		return fmt.Errorf("%s: %w: %w", at.addr, ErrKeyRejected, err)
	}
	return fmt.Errorf("%s: %w", at.addr, err)
}

func (n *nodes) close() { n.transport.CloseIdleConnections() }

// A unary is one attempt at a call. It must be safe to repeat.
type unary[T any] func(context.Context, *connect.Client) (T, error)

// maxPatience is the longest that one attempt may take.
const maxPatience = 2 * time.Minute

// call tries one node after another until it has an answer or a refusal, or ctx ends.
// It shows each failure to goOn, which says whether to try again.
func call[T any](ctx context.Context, n *nodes, attempt unary[T], goOn func(error) bool) (T, error) {
	pause := backoff.ExponentialBackOff{InitialInterval: 5 * time.Millisecond, MaxInterval: time.Second, Multiplier: 2, RandomizationFactor: 0.5}
	for timeouts := 0; ; {
		at := n.current.Load()
		// Once every node has been too slow it may be the call that is large, so each gets twice as long.
		limited, cancel := context.WithTimeout(ctx, max(n.options.Timeout, min(n.options.Timeout<<min(timeouts/len(n.options.Addrs), 16), maxPatience)))
		answer, err := attempt(limited, at.client)
		if limited.Err() != nil {
			timeouts++
		}
		cancel()
		if err == nil || ctx.Err() != nil {
			return answer, err
		}
		if refusal := api.RefusalOf(err); refusal != nil {
			return answer, refusal
		}
		if connect.CodeOf(err) == connect.CodePermissionDenied { // The key lacks a scope.
			return answer, api.Refuse(api.Code_FORBIDDEN, "", "%v", err)
		}
		if err = n.failed(at, err); !goOn(err) {
			return answer, err
		}
		if !sleep(ctx, pause.NextBackOff()) {
			return answer, errors.Join(ctx.Err(), err)
		}
	}
}

func unlessKeyRejected(err error) bool { return !errors.Is(err, ErrKeyRejected) }

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
