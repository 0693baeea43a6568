package entity

import (
	"context"
	"time"
)

// Saved is the answer to a snapshot.
type Saved struct {
	// Err is nil if the snapshot is durable. Otherwise its changes stay unsaved, for the next one.
	Err error
	// Live counts the entities, and Written those of them that had changed.
	Live, Written int
	// Pause is how long the capture held the game loop.
	Pause time.Duration
}

// Save takes a snapshot: now, or in the Poll that answers the last of the world's earlier requests.
// It is written in the background, as one transaction, and then Poll calls done, which may be nil.
// If Save returns an error, done is not called.
func (w *World) Save(done func(Saved)) error { return w.ask(w.snapshot(done)) }

func (w *World) autosave() {
	err := w.Save(func(saved Saved) {
		w.autosaving = false
		if w.options.Autosaved != nil {
			w.options.Autosaved(saved)
		}
	})
	w.autosaving = err == nil
}

func (w *World) snapshot(done func(Saved)) *job {
	var saved Saved
	var parts []capture
	return &job{
		world: w,
		capture: func() error {
			defer func(began time.Time) { saved.Pause = time.Since(began) }(time.Now())
			for _, source := range w.sources {
				part, err := source.capture()
				if err != nil {
					return err
				}
				parts = append(parts, part)
				live, changed := part.counts()
				saved.Live, saved.Written = saved.Live+live, saved.Written+changed
			}
			return nil
		},
		work: func(ctx context.Context, tx *Tx) error {
			for _, part := range parts {
				if err := part.write(ctx, tx); err != nil {
					return err
				}
			}
			return nil
		},
		committed: func() {
			for _, part := range parts {
				part.stored()
			}
		},
		done: func(err error) {
			if saved.Err = err; err != nil {
				saved.Written = 0
				w.store.log.Error("a world's snapshot was not saved", "world", w.name, "error", err)
			}
			if done != nil {
				done(saved)
			}
		},
	}
}
