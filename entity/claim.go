package entity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
	"github.com/nexus/nexus/internal/ticks"
	"github.com/nexus/nexus/repo"
)

const claimInterval = 100 * time.Millisecond

// WorldOptions tune a world.
type WorldOptions struct {
	// SaveInterval is the time between autosaves: 30 s if unset.
	SaveInterval time.Duration
	// Autosaved, if set, hears of each autosave, inside Poll. A failed one is also logged.
	Autosaved func(Saved)
}

// ClaimWorld claims the world key with this name, and creates it if need be. While another process
// holds the key, it waits until that one closes or lapses, or ctx ends. Load the world only afterwards.
func (s *Store) ClaimWorld(ctx context.Context, name string, options WorldOptions) (*World, error) {
	w := &World{store: s, name: name, key: api.WorldKey(name), options: options, ready: make(chan struct{}, 1)}
	w.answers = make(chan answer, maxPending+1)
	err := api.CheckLabel("name", name).Err()
	if err == nil && options.SaveInterval < 0 {
		err = api.Refuse(api.Code_INVALID, "SaveInterval", "cannot be negative")
	}
	if err == nil {
		err = w.claim(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("claim the world %q: %w", name, err)
	}
	return w, nil
}

// claim registers a host for this world alone, so that ending the host frees the key,
// even after a claim whose outcome is unknown.
func (w *World) claim(ctx context.Context) (err error) {
	s := w.store
	if w.host, err = s.hosts.Register(ctx, w.name, ""); err != nil {
		return err
	}
	var alive context.Context
	alive, w.stop = context.WithCancel(context.WithoutCancel(ctx))
	w.background.Go(func() { w.keepPulsing(alive) })
	if err = w.awaitKey(ctx); err == nil {
		err = s.enrol(w)
	}
	if err != nil {
		return errors.Join(err, w.end(context.WithoutCancel(ctx)))
	}
	w.background.Go(func() {
		for range ticks.Every(alive, cmp.Or(w.options.SaveInterval, 30*time.Second)) {
			w.due.Store(true)
			w.wake()
		}
	})
	return nil
}

func (w *World) awaitKey(ctx context.Context) error {
	for waited := false; ; waited = true {
		err := w.store.database(Realm).Transact(ctx, func(tx repo.Tx) error {
			return w.store.keys.Within(tx, func(keys *rules.Workspace) error {
				var refusal *api.Refusal
				w.epoch, refusal = keys.Claim(&api.ClaimRequest{Host: w.host, World: w.name})
				return refusal.Err()
			})
		})
		// Of two first claims, one meets the other's new row.
		if code := api.RefusalOf(err).GetCode(); code != api.Code_CLAIMED && code != api.Code_RESERVED && repo.CodeOf(err) != repo.Duplicate {
			return err
		}
		if !waited {
			w.store.log.Info("waiting for another host to let go of a world", "world", w.name)
		}
		select {
		case <-ctx.Done():
			return errors.Join(err, ctx.Err())
		case <-time.After(claimInterval):
		}
	}
}

func (s *Store) enrol(w *World) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.worlds == nil {
		return ErrClosed
	}
	s.worlds[w] = true
	return nil
}

// keepPulsing ignores a pulse that fails: a lapse alone loses nothing, and the next may succeed.
func (w *World) keepPulsing(ctx context.Context) {
	var seen []int64
	for range ticks.Every(ctx, w.store.config.Hosts.Lease/api.PulsesPerLease) {
		notices, err := w.store.hosts.Pulse(ctx, &api.PulseRequest{Host: w.host, Seen: seen})
		if refusal := api.RefusalOf(err); refusal != nil {
			w.lose(refusal)
		}
		seen = nil
		for _, notice := range notices {
			if seen = append(seen, notice.Id); notice.Kind == api.NoticeKind_LOST {
				w.lose(api.RefuseKey(api.Code_CLAIM_LOST, w.key, "the claim on this world has ended: %s", notice.Reason))
			}
		}
	}
}

func (w *World) lose(reason *api.Refusal) {
	w.lost.CompareAndSwap(nil, reason)
	w.wake()
}

// end frees the key for others.
func (w *World) end(ctx context.Context) error {
	w.stop()
	w.background.Wait()
	w.store.mu.Lock()
	delete(w.store.worlds, w)
	w.store.mu.Unlock()
	return w.store.hosts.End(ctx, w.host)
}
