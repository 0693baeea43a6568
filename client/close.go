package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
	claims := h.sortedClaims()
	err := h.logOut(ctx, claims)
	if n := h.network; err == nil { // With work unanswered the lease is left to lapse, since that work may yet commit.
		if _, err = call(ctx, n.nodes, endHost(h.id), unlessKeyRejected); err != nil {
			err = fmt.Errorf("end the host: %w", err)
		}
	}
	h.network.stop()
	h.network.background.Wait()
	h.network.alarm.Stop()
	h.network.close()
	h.state, h.network.inbox = ended, nil

	var unsaved UnsavedError
	causes := []error{err}
	for _, c := range claims {
		if !c.released && !c.disowned {
			unsaved.Keys, causes = append(unsaved.Keys, c.key), append(causes, c.trouble.Err())
		}
		if c.held {
			h.drop(c)
		}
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

// drain runs rounds until all is answered. Their events wait for a Poll.
func (h *Host) drain(ctx context.Context) error {
	for {
		h.link.receive()
		if h.flight == nil && h.state != registered {
			h.refuseQueued(func(*operation) bool { return true })
		}
		if h.flight == nil && h.state == registered {
			h.startRound()
		}
		if h.Pending() == 0 {
			return nil
		}
		select {
		case <-h.network.ready:
		case <-ctx.Done():
			return errors.Join(fmt.Errorf("%d requests are unanswered: %w", h.Pending(), context.Cause(ctx)), h.outage)
		}
	}
}
