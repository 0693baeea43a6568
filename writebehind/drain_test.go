package writebehind

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestDrainStopsIntakeAndWaitsOutAnOutage(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.suffer(faults{away: true})
		defer r.Hold()()
		r.send(Save, "save", alice)
		r.send(Load, "load", alice)
		drained := make(chan error)
		go func() { drained <- r.drainWithin(time.Hour) }()
		require.Empty(t, r.after(time.Minute))

		_, err := r.try(Set[work, string]{}, "late")
		require.ErrorIs(t, err, ErrClosed)

		r.suffer(faults{})
		require.NoError(t, <-drained)
		require.Equal(t, []string{"save: saved", "load: loaded"}, r.after(0))
	})
}

func TestDrainPastItsDeadlineNamesTheUnsavedKeys(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.suffer(faults{gate: make(chan struct{})})
		r.send(Transfer, "deposit", bank, alice)
		r.send(Save, "save", alice)
		r.send(Load, "load", carol)

		err := r.drainWithin(time.Second)
		var unsaved *UnsavedError
		require.ErrorAs(t, err, &unsaved)
		require.Equal(t, []Key{alice, bank}, unsaved.Keys)
		require.ErrorContains(t, err, "[1 4]")
		require.Empty(t, r.after(time.Minute))
		require.Equal(t, err, r.drainWithin(time.Second))
	})
}

func TestDrainOfAnEmptyQueueNeedsNoTime(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		require.NoError(t, r.drainWithin(0))
	})
}
