package entity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/ticks"
	"github.com/nexus/nexus/repo/realm"
)

const claimInterval = 100 * time.Millisecond

// WorldOptions tune a world.
type WorldOptions struct {
	// Side is where its tables and its claim are. On a shared accounts database, one process of all the realms holds it.
	Side Side
	// SaveInterval is the time between autosaves: 30 s if unset.
	SaveInterval time.Duration
	// Autosaved, if set, is called after each autosave, inside Poll. A failed one is also logged.
	Autosaved func(Saved)
}

// ClaimWorld claims the world key with this name, and creates it if need be. While another process
// holds the key, it waits until that one closes or lapses, or ctx ends. Load the world only afterwards.
func (s *Store) ClaimWorld(ctx context.Context, name string, options WorldOptions) (*World, error) {
	w := &World{store: s, name: name, key: api.WorldKey(name), options: options, ready: make(chan struct{}, 1)}
	w.answers = make(chan answer, maxPending+1)
	w.keys, w.hosts = s.keys, realm.NewHosts(s.database(options.Side), s.config.Hosts.Lease)
	err := api.CheckLabel("name", name).Err()
	if options.Side == Accounts {
		w.keys = s.keys.Accounts()
	} else if options.Side != Realm {
		err = api.Refuse(api.Code_INVALID, "Side", "is neither Realm nor Accounts")
	}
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
	if w.host, err = w.hosts.Register(ctx, w.name, ""); err != nil {
		return err
	}
	var alive context.Context
	alive, w.stop = context.WithCancel(context.WithoutCancel(ctx))
	w.background.Go(func() { w.keepPulsing(alive) })
	if err = w.awaitKey(ctx); err == nil {
		err = s.addWorld(w)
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

func (w *World) awaitKey(ctx context.Context) (err error) {
	var taken bool
	if w.epoch, taken, err = w.keys.ClaimWorld(ctx, w.host, w.name); !taken {
		return err
	}
	w.store.log.Info("waiting for another host to let go of a world", "world", w.name)
	for range ticks.Every(ctx, claimInterval) {
		if w.epoch, taken, err = w.keys.ClaimWorld(ctx, w.host, w.name); !taken {
			return err
		}
	}
	return errors.Join(err, ctx.Err())
}

func (s *Store) addWorld(w *World) error {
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
		notices, err := w.hosts.Pulse(ctx, &api.PulseRequest{Host: w.host, Seen: seen})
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
	return w.hosts.End(ctx, w.host)
}

// Close waits for what is pending, makes a final save and frees the world key. It calls back as Poll
// does. An error means that the final save was not confirmed. Closing again does nothing.
func (w *World) Close(ctx context.Context) error { return w.close(ctx, true) }

// Abandon is Close without the final save.
func (w *World) Abandon(ctx context.Context) error { return w.close(ctx, false) }

func (w *World) close(ctx context.Context, save bool) error {
	if w.polling {
		return errors.New("a world cannot be closed from one of its own callbacks")
	}
	if w.closed {
		return nil
	}
	w.closed = true
	var final Saved
	if save {
		w.add(w.snapshot(func(saved Saved) { final = saved }))
	}
	err := w.drain(ctx)
	if ended := w.end(ctx); ended != nil && err == nil {
		w.store.log.Warn("a world's key stays claimed until its lease lapses", "world", w.name, "error", ended)
	}
	if err = errors.Join(err, final.Err); err != nil {
		return fmt.Errorf("the world %q is unsaved: %w", w.name, err)
	}
	return nil
}

func (w *World) drain(ctx context.Context) error {
	for w.deliver(); w.pending > 0; w.deliver() {
		select {
		case <-w.ready:
		case <-ctx.Done():
			return fmt.Errorf("%d requests are unanswered: %w", w.pending, context.Cause(ctx))
		}
	}
	return nil
}
