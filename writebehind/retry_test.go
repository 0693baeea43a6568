package writebehind

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestLockedKeyRetriesAndHoldsNoWorker(t *testing.T) {
	withRig(t, Options{SaveWorkers: 1}, func(t *testing.T, r *rig) {
		began := time.Now()
		r.suffer(faults{locked: alice})
		release := r.Hold()
		r.send(Change, "first", alice)
		r.send(Change, "behind", alice)
		r.send(Change, "other", bob)
		release()
		require.Equal(t, []string{"other: saved"}, r.after(time.Minute))

		b := r.Backlog()
		require.Equal(t, 2, b.Sets)
		require.Equal(t, time.Minute, b.OldestAge)
		require.Equal(t, 1, b.RetryingSets)
		attempts := b.Retrying[0].Attempts
		require.Equal(t, []Retry{{Keys: []Key{alice}, Attempts: attempts, Since: began, Err: errLocked}}, b.Retrying)
		require.InDelta(t, 100, attempts, 35, "about one every 0.75 s")

		r.suffer(faults{})
		require.Equal(t, []string{"first: saved", "behind: saved"}, r.after(maxDelay))
		require.Zero(t, r.Backlog())
	})
}

func TestSaveMergesIntoOneThatIsBackingOff(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.suffer(faults{poison: "bad"})
		r.send(Save, "bad", alice)
		require.Empty(t, r.after(time.Minute))
		r.send(Save, "mended", alice)
		require.Equal(t, []string{"bad: saved", "mended: saved"}, r.after(maxDelay))
	})
}

func TestFailedBatchIsHalvedAtOnceUntilTheSuspectRunsAlone(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.suffer(faults{poison: "100"})
		release := r.Hold()
		for i := range 256 {
			r.send(Change, fmt.Sprint(i), Key(1+i%200))
		}
		r.send(Change, "behind", 101)
		release()
		require.Len(t, r.after(0), 255)
		require.Less(t, len(r.seen()), 25)

		r.send(Change, "innocent", alice)
		require.Equal(t, []string{"innocent: saved"}, r.after(time.Minute))
		for _, batch := range r.seen() {
			require.Len(t, batch, 1)
		}
		require.ErrorIs(t, r.Backlog().Retrying[0].Err, errPoison)

		r.suffer(faults{})
		require.Equal(t, []string{"100: saved", "behind: saved"}, r.after(maxDelay))
	})
}

func TestOutagePausesWorkersAndBlamesNobody(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.suffer(faults{away: true})
		release := r.Hold()
		for i := range 100 {
			r.send(Transfer, "deposit", Key(100+i), bank)
		}
		release()
		require.Empty(t, r.after(time.Minute))
		b := r.Backlog()
		require.ErrorIs(t, b.Unavailable, ErrUnavailable)
		require.Zero(t, b.RetryingSets)

		r.suffer(faults{})
		require.Equal(t, slices.Repeat([]string{"deposit: saved"}, 100), r.after(maxDelay))
		batches := r.seen()
		require.Less(t, len(batches), 135)
		for _, batch := range batches {
			require.Len(t, batch, 100)
		}
	})
}

func TestBacklogListsOnlyTheLongestFailing(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.suffer(faults{poison: "bad"})
		for key := range Key(100) {
			r.send(Save, "bad", key+1)
			r.after(time.Millisecond)
		}
		b := r.Backlog()
		require.Equal(t, 100, b.RetryingSets)
		require.Len(t, b.Retrying, maxRetriesListed)
		for i, retry := range b.Retrying {
			require.Equal(t, []Key{Key(i + 1)}, retry.Keys)
		}
	})
}

// mute is a broken store, whose batches have no outcomes.
type mute struct{ quickStore }

func (mute) Commit(context.Context, []int) ([]Outcome[int], error) { return nil, nil }

func TestMissingOutcomesAreAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := New(mute{}, Options{})
		_, err := q.Submit(Set[int, int]{Keys: []Key{alice}})
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.Error(t, q.Drain(ctx))
		require.ErrorContains(t, q.Backlog().Retrying[0].Err, "0 outcomes for 1 sets")
	})
}
