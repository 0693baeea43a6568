package client

import (
	"log/slog"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

// A fakeLink keeps what the host sends, and has a clock that the test winds on.
type fakeLink struct {
	cores
	clock, alarm  time.Duration
	inbox         []func()
	rounds        []*api.SyncRequest
	pulses        []*api.PulseRequest
	registrations []int64
}

func (l *fakeLink) register(previous int64)       { l.registrations = append(l.registrations, previous) }
func (l *fakeLink) sync(round *api.SyncRequest)   { l.rounds = append(l.rounds, round) }
func (l *fakeLink) pulse(pulse *api.PulseRequest) { l.pulses = append(l.pulses, pulse) }
func (l *fakeLink) wake(at time.Duration)         { l.alarm = min(l.alarm, at) }
func (l *fakeLink) now() time.Duration            { return l.clock }
func (l *fakeLink) deliver(work func())           { l.inbox = append(l.inbox, work) }

func (l *fakeLink) sent() int { return len(l.rounds) + len(l.pulses) + len(l.registrations) }

func (l *fakeLink) receive() {
	arrived := l.inbox
	l.inbox, l.alarm = nil, math.MaxInt64
	for _, work := range arrived {
		work()
	}
}

const (
	firstHost   = 7
	firstCursor = "first"
)

// hostHolding is a host that has claimed these keys, each with the epoch 1. Its first pulse is unanswered.
func hostHolding(t testing.TB, options Options, held []*api.Snapshot) (*Host, *fakeLink) {
	options.Addrs, options.Key, options.Name, options.Log = []string{"unused"}, "unused", "test", slog.New(slog.DiscardHandler)
	options, err := options.withDefaults()
	require.NoError(t, err)
	link := &fakeLink{}
	h := newHost(options, link)
	h.registered(&api.RegisterHostResponse{Host: firstHost, Cursor: []byte(firstCursor), Ids: &api.IdBlock{First: 9001, Count: api.MaxIDBlock}})
	require.Len(t, link.pulses, 1)
	link.pulses = nil

	stored := map[int64]*api.Snapshot{}
	for _, snapshot := range held {
		stored[snapshot.Key] = snapshot
		h.Claim(snapshot.Key)
	}
	for pollAll(h); len(link.rounds) > 0; pollAll(h) {
		reply := &api.SyncResponse{Cursor: []byte(firstCursor)}
		for _, request := range takeAll(&link.rounds)[0].Requests {
			key := request.GetClaim().Key
			reply.Answers = append(reply.Answers, &api.Answer{Ticket: request.Ticket, Key: key, Epoch: 1, Snapshot: stored[key].CloneVT()})
		}
		link.deliver(func() { h.synced(reply) })
	}
	require.Len(t, h.claims, len(held))
	return h, link
}

func pollAll(h *Host) { h.Poll()(func(Event) bool { return true }) }

func takeAll[T any](from *[]T) (all []T) {
	all, *from = *from, nil
	return all
}
