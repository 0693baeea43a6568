package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"connectrpc.com/connect/v2"

	"github.com/nexus/nexus/api"
)

// An UnsavedError names the keys whose last save Close could not confirm.
type UnsavedError struct {
	Keys []int64
	// Err holds the refusals, or the reason that Close stopped waiting.
	Err error
}

func (e *UnsavedError) Error() string { return fmt.Sprintf("unsaved keys %v: %v", e.Keys, e.Err) }

func (e *UnsavedError) Unwrap() error { return e.Err }

// Close logs out every claim, waits until all is answered or ctx ends, and ends the host.
// If a last save is not confirmed, the error is an [*UnsavedError]. A Poll after Close yields the
// events that came meanwhile. Closing again does nothing.
func (h *Host) Close(ctx context.Context) error {
	if h.closed {
		return nil
	}
	h.closed = true
	claims := slices.SortedFunc(h.Claims(), func(a, b *Claim) int { return cmp.Compare(a.key, b.key) })
	err := h.logOut(ctx, claims)
	h.stop() // A pulse after the end would register the host anew.
	if err == nil {
		// With work unanswered the lease is left to lapse, since that work may yet commit.
		err = h.endHost(ctx)
	}
	h.shutDown()

	var unsaved UnsavedError
	causes := []error{err}
	for _, c := range claims {
		if !c.released {
			unsaved.Keys = append(unsaved.Keys, c.key)
			causes = append(causes, c.trouble.Err())
		}
		h.end(c)
	}
	if unsaved.Keys == nil {
		return err
	}
	unsaved.Err = errors.Join(causes...)
	return &unsaved
}

// logOut lets a claim that is already leaving go its own way first, and saves it if that is refused.
func (h *Host) logOut(ctx context.Context, claims []*Claim) error {
	var leaving []*Claim
	for _, c := range claims {
		if c.leaving > 0 {
			leaving = append(leaving, c)
		} else {
			c.LogOut()
		}
	}
	if err := h.drain(ctx); err != nil || len(leaving) == 0 {
		return err
	}
	return h.logOut(ctx, slices.DeleteFunc(leaving, func(c *Claim) bool { return !c.Held() }))
}

func (h *Host) drain(ctx context.Context) error {
	for {
		for h.inbox.moveTo(&h.arrived); h.arrived.len() > 0; {
			h.apply(h.arrived.pop())
		}
		if h.pending == 0 {
			return nil
		}
		select {
		case <-h.inbox.ready:
		case <-ctx.Done():
			return errors.Join(fmt.Errorf("%d requests are unanswered: %w", h.pending, context.Cause(ctx)), h.outage)
		}
	}
}

func (h *Host) endHost(ctx context.Context) error {
	_, err := call(ctx, h.nodes, func(ctx context.Context, c *connect.Client) (*api.EndHostResponse, error) {
		return api.NewHostServiceClient(c).EndHost(ctx, &api.EndHostRequest{Host: h.id})
	}, unlessKeyRejected)
	if err != nil {
		return fmt.Errorf("end the host: %w", err)
	}
	return nil
}

func (h *Host) shutDown() {
	h.stop()
	h.background.Wait()
	h.autosaves.alarm.Stop()
	h.nodes.close()
}
