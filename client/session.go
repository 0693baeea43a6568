package client

import (
	"context"
	"errors"
	"time"

	"connectrpc.com/connect/v2"

	"github.com/nexus/nexus/api"
)

// A session is one registration. It lasts until nexus ends the host.
type session struct {
	host  int64
	lease time.Duration
	ids   *api.IdBlock
}

func (h *Host) register(ctx context.Context, persist func(error) bool) (session, error) {
	request := &api.RegisterHostRequest{Name: h.options.Name, Address: h.options.Address}
	host, err := call(ctx, h.nodes, func(ctx context.Context, c *connect.Client) (*api.RegisterHostResponse, error) {
		return api.NewHostServiceClient(c).RegisterHost(ctx, request)
	}, persist)
	if err != nil {
		return session{}, err
	}
	ids, err := call(ctx, h.nodes, takeIDs, persist)
	return session{host.Host, host.Lease.AsDuration(), ids}, err
}

// begin drops the ids of an earlier session, which may be from before a restore.
func (h *Host) begin(s session) {
	h.id, h.ended = s.host, false
	h.ids.blocks = queue[*api.IdBlock]{}
	h.addIDs(s.ids)
}

func (h *Host) endSession(reason *api.Refusal) {
	h.ended = true
	for c := range h.Claims() {
		h.lose(c, reason)
	}
}

// keepSession pulses, and registers anew whenever nexus has ended the host.
func (h *Host) keepSession(s session) {
	contact := contact{host: h}
	for {
		ended := h.pulse(s, &contact)
		if ended == nil {
			return
		}
		h.inbox.run(func() { h.endSession(ended) })
		var err error
		for s, err = h.register(h.alive, contact.failed); err != nil; s, err = h.register(h.alive, contact.failed) {
			if !sleep(h.alive, h.options.Timeout) {
				return
			}
			contact.failed(err)
		}
		next := s
		h.inbox.run(func() {
			h.begin(next)
			h.emit(Registered{next.host})
		})
	}
}

// pulse returns the refusal that ended the session, or nil once the host is closed.
func (h *Host) pulse(s session, contact *contact) *api.Refusal {
	var seen []int64
	for {
		select {
		case <-h.alive.Done():
			return nil
		case <-h.pulseNow:
		case <-time.After(s.lease / api.PulsesPerLease):
		}
		news, err := call(h.alive, h.nodes, func(ctx context.Context, c *connect.Client) (*api.PulseResponse, error) {
			// A silent node must leave time to try another within the lease.
			ctx, cancel := context.WithTimeout(ctx, s.lease/api.PulsesPerLease)
			defer cancel()
			return api.NewHostServiceClient(c).Pulse(ctx, &api.PulseRequest{Host: s.host, Population: h.population.Load(), Seen: seen})
		}, contact.failed)
		switch refusal := api.RefusalOf(err); {
		case errors.Is(h.alive.Err(), context.Canceled):
			return nil
		case refusal.GetCode() == api.Code_HOST_ENDED:
			return refusal
		case err != nil:
			contact.failed(err)
			continue
		}
		contact.succeeded()
		s.lease, seen = news.Lease.AsDuration(), nil
		for _, notice := range news.Notices {
			seen = append(seen, notice.Id)
			h.inbox.run(func() { h.notify(notice) })
		}
	}
}

// contact tells the game when an outage starts, turns out to be a rejected key, or ends.
type contact struct {
	host   *Host
	outage error
}

func (c *contact) failed(err error) bool {
	if c.outage == nil || errors.Is(err, ErrKeyRejected) && !errors.Is(c.outage, ErrKeyRejected) {
		c.host.options.Log.Error("nexus is unreachable; nothing is saved until it is back", "error", err)
		c.report(err, Unreachable{err})
	}
	return true
}

func (c *contact) succeeded() {
	c.host.leaveFailedNode()
	if c.outage != nil {
		c.host.options.Log.Info("nexus is reachable again")
		c.report(nil, Reachable{})
	}
}

func (c *contact) report(outage error, event Event) {
	c.outage = outage
	c.host.inbox.run(func() {
		c.host.outage = outage
		c.host.emit(event)
	})
}
