package client

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"connectrpc.com/connect/v2"

	"github.com/nexus/nexus/api"
)

// maxCalls bounds a host's calls outside rounds, each of which takes a connection.
const maxCalls = 32

// network is the real link: goroutines that call nodes, and an inbox that brings their answers to the game loop.
type network struct {
	*nodes
	cores
	host       *Host
	started    time.Time
	alive      context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
	callSlots  chan struct{}
	shopSlots  chan struct{} // apart, since purchases may wait for another database
	lease      time.Duration
	ready      chan struct{}
	alarm      *time.Timer
	alarmAt    time.Duration
	warnedAt   time.Time // of a round without a reply

	mu    sync.Mutex
	inbox []func()
}

// Connect registers a new host. It keeps trying the addresses until ctx ends, unless the key is
// rejected. ctx does not bound the host's life: [Host.Close] ends that.
func Connect(ctx context.Context, options Options) (*Host, error) {
	options, err := options.withDefaults()
	n := &network{started: time.Now(), ready: make(chan struct{}, 1), callSlots: make(chan struct{}, maxCalls), shopSlots: make(chan struct{}, maxCalls)}
	if err == nil {
		n.nodes, err = newNodes(options)
	}
	if err != nil {
		return nil, fmt.Errorf("connect to nexus: %w", err)
	}
	reply, err := call(ctx, n.nodes, n.registration, func(err error) bool {
		options.Log.Warn("cannot register with nexus", "error", err)
		return unlessKeyRejected(err)
	})
	if err != nil {
		n.close()
		return nil, fmt.Errorf("connect to nexus: %w", err)
	}
	n.host, n.lease, n.alarm = newHost(options, n), reply.Lease.AsDuration(), time.AfterFunc(0, n.signal)
	n.alive, n.stop = context.WithCancel(context.Background())
	n.host.network = n
	n.host.registered(reply)
	return n.host, nil
}

// Ready is for a loop with no tick: it receives when Poll may have something to do.
func (h *Host) Ready() <-chan struct{} { return h.network.ready }

func (n *network) now() time.Duration { return time.Since(n.started) }

func (n *network) signal() {
	select {
	case n.ready <- struct{}{}:
	default:
	}
}

func (n *network) wake(at time.Duration) {
	if at == 0 {
		n.signal()
	} else if at != n.alarmAt {
		n.alarmAt = at
		n.alarm.Reset(at - n.now())
	}
}

// deliver has the game loop do work during a later Poll.
func (n *network) deliver(work func()) {
	n.mu.Lock()
	n.inbox = append(n.inbox, work)
	n.mu.Unlock()
	n.signal()
}

func (n *network) receive() {
	n.mu.Lock()
	arrived := n.inbox
	n.inbox = nil
	n.mu.Unlock()
	for _, work := range arrived {
		work()
	}
}

// spawn runs a call in the background, unless the host has closed.
func (n *network) spawn(work func()) {
	if n.alive.Err() == nil {
		n.background.Go(work)
	}
}

func (n *network) registration(ctx context.Context, c *connect.Client) (*api.RegisterHostResponse, error) {
	return api.NewHostServiceClient(c).RegisterHost(ctx, &api.RegisterHostRequest{Name: n.options.Name, Address: n.options.Address, Rounds: true})
}

func endHost(id int64) unary[*api.EndHostResponse] {
	return func(ctx context.Context, c *connect.Client) (*api.EndHostResponse, error) {
		return api.NewHostServiceClient(c).EndHost(ctx, &api.EndHostRequest{Host: id})
	}
}

func (n *network) register(previous int64) {
	n.spawn(func() {
		_, _ = persist(n, endHost(previous)) // fails only once the host has closed
		if reply, err := persist(n, n.registration); err == nil {
			n.deliver(func() { n.host.registered(reply) })
		}
	})
}

func (n *network) pulse(request *api.PulseRequest) {
	third := n.lease / api.PulsesPerLease
	n.spawn(func() {
		reply, err := persist(n, func(_ context.Context, c *connect.Client) (*api.PulseResponse, error) {
			// A silent node must leave time to try another within the lease.
			patience := min(third, n.options.Timeout)
			if request.Wait {
				patience += third
			}
			ctx, cancel := context.WithTimeout(n.alive, patience)
			defer cancel()
			defer func() { request.Wait = false }() // so that the end of an outage shows at once
			return api.NewHostServiceClient(c).Pulse(ctx, request)
		})
		if err == nil {
			n.deliver(func() { n.lease = reply.Lease.AsDuration(); n.host.pulsed(request.Host, reply) })
		} else if api.RefusalOf(err) != nil {
			n.deliver(func() { n.host.end(request.Host) })
		}
	})
}

func (n *network) sync(request *api.SyncRequest) {
	n.spawn(func() {
		turnedAway := 0
		reply, err := call(n.alive, n.nodes, func(ctx context.Context, c *connect.Client) (*api.SyncResponse, error) {
			reply, err := api.NewStateServiceClient(c).Sync(ctx, request)
			if refusal := api.RefusalOf(err); refusal.GetCode() == api.Code_UNAVAILABLE {
				if turnedAway++; turnedAway == len(n.options.Addrs) {
					n.deliver(n.host.databaseAway)
				}
				return nil, errors.New(refusal.Message)
			} else if refusal == nil && connect.CodeOf(err) == connect.CodePermissionDenied {
				return nil, errors.New(err.Error()) // Whoever said so, it is no answer to the round.
			}
			return reply, err
		}, func(err error) bool {
			if errors.Is(err, errProxyLimit) && request.SizeVT() > roundSize+roundSize/8 { // past what framing adds to an ordinary round
				n.deliver(func() { n.host.roundTooLarge(api.Refuse(api.Code_TOO_LARGE, "", "%v", errProxyLimit)) })
				return false
			}
			if time.Since(n.warnedAt) > n.options.Timeout {
				n.warnedAt = time.Now()
				n.options.Log.Warn("a round has no reply, and is being sent again", "error", err)
			}
			return true
		})
		if refusal := api.RefusalOf(err); refusal != nil {
			n.deliver(func() { n.host.roundRefused(refusal) })
		} else if err == nil {
			n.deliver(func() { n.host.synced(reply) })
		}
	})
}

// persist is call for the host's own life signs, whose failures the game hears of. Only HOST_ENDED is an answer to those.
func persist[T any](n *network, attempt unary[T]) (T, error) {
	for failed := (error)(nil); ; {
		report := func(err error) bool {
			if failed == nil || errors.Is(err, ErrKeyRejected) != errors.Is(failed, ErrKeyRejected) {
				n.options.Log.Error("nexus is unreachable; nothing is saved until it is back", "error", err)
				n.deliver(func() { n.host.unreachable(err) })
			}
			failed = err
			return true
		}
		answer, err := call(n.alive, n.nodes, attempt, report)
		if err == nil && failed != nil {
			n.options.Log.Info("nexus is reachable again")
		}
		if err == nil || api.RefusalOf(err).GetCode() == api.Code_HOST_ENDED || n.alive.Err() != nil || report(err) && !sleep(n.alive, time.Second) {
			return answer, err
		}
	}
}

// retry is call for a request of the game's.
func retry[T any](n *network, attempt unary[T]) (T, error) {
	return call(n.alive, n.nodes, attempt, func(error) bool { return true })
}

// ask makes a call outside rounds. During a later Poll, answered turns its answer into an event. A refusal becomes
// Refused. Such calls are in no order, and whatever attempt reads must be a copy that the game cannot change.
func ask[T any](h *Host, attempt unary[T], answered func(Ticket, T) Event) Ticket {
	return askInSteps(h, h.network.callSlots, func() (T, error) { return retry(h.network, attempt) }, answered)
}

// askInSteps is ask for an answer that takes several calls. It holds one of the slots until it has it.
func askInSteps[T any](h *Host, slots chan struct{}, steps func() (T, error), answered func(Ticket, T) Event) Ticket {
	op := &operation{}
	if h.admit(op) {
		h.network.spawn(func() {
			slots <- struct{}{}
			defer func() { <-slots }()
			answer, err := steps()
			if refusal := api.RefusalOf(err); refusal != nil {
				h.network.deliver(func() { h.refuse(op, refusal) })
			} else if err == nil {
				h.network.deliver(func() { h.finish(op, answered(Ticket{op}, answer)) })
			}
		})
	}
	return Ticket{op}
}

func newOperationID() string { return api.NewOperation().String() }
