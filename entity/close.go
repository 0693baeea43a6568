package entity

import (
	"context"
	"errors"
	"fmt"
)

// Close settles what is pending, makes a final save and frees the world key. It calls back as Poll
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
