package writebehind

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestLoadWaitsBehindSaveAndSaveBehindLoad(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		release := r.Hold()
		r.send(Save, "first", alice)
		r.send(Load, "a", alice)
		r.send(Load, "b", alice)
		r.send(Save, "second", alice)
		release()
		require.Equal(t, [][]string{{"first"}, {"a", "b"}, {"second"}}, r.seen())
		require.Equal(t, []string{"first: saved", "a: loaded", "b: loaded", "second: saved"}, r.after(0))
	})
}

func TestSavesMergeOnlyIntoAWaitingSaveAtTheTail(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		gate := make(chan struct{})
		r.suffer(faults{gate: gate})
		r.send(Save, "running", alice)
		synctest.Wait()
		r.send(Save, "older", alice)
		r.send(Save, "newer", alice)
		r.send(Save, "unmergeable", alice)
		r.send(Change, "rename", alice)
		r.send(Save, "last", alice)
		close(gate)
		require.Equal(t, [][]string{{"running"}, {"newer", "unmergeable", "rename", "last"}}, r.seen())
		require.Len(t, r.after(0), 6)
	})
}

func TestTransfersThroughOneBankCommitInFullBatches(t *testing.T) {
	var sizes []int
	observe := func(b Batch) { sizes = append(sizes, b.Sets) }
	withRig(t, Options{Observe: observe}, func(t *testing.T, r *rig) {
		var want []string
		release := r.Hold()
		for i := range 1200 {
			r.send(Transfer, fmt.Sprint(i), Key(100+i%50), bank)
			want = append(want, fmt.Sprint(i, ": saved"))
		}
		release()
		require.Equal(t, want, r.after(0))
		require.Equal(t, []int{1024, 176}, sizes)
	})
}

func TestAnyReleaseWakesTheWorkers(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		first, second := r.Hold(), r.Hold()
		r.send(Save, "a", alice)
		require.Empty(t, r.after(time.Minute))
		first()
		first()
		require.Equal(t, []string{"a: saved"}, r.after(0))

		r.send(Save, "b", bob)
		require.Empty(t, r.after(time.Minute))
		second()
		require.Equal(t, []string{"b: saved"}, r.after(0))
	})
}

func TestCancelDropsALoadOrItsResult(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		gate := make(chan struct{})
		r.suffer(faults{gate: gate})
		running := r.send(Load, "running", alice)
		synctest.Wait()
		waiting := r.send(Load, "waiting", alice)
		save := r.send(Save, "save", alice)
		for _, ticket := range []Ticket{running, waiting, waiting, save} {
			r.Cancel(ticket)
		}
		close(gate)
		require.Equal(t, [][]string{{"running"}, {"save"}}, r.seen())
		require.Equal(t, []string{"save: saved"}, r.after(0))
	})
}
