package writebehind

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const busyAfter = 2 * time.Second

func TestStuckTransferIsAbandonedAndFreesTheBank(t *testing.T) {
	for name, fault := range map[string]faults{"locked": {locked: alice}, "poisoned": {poison: "stuck"}} {
		t.Run(name, func(t *testing.T) {
			withRig(t, Options{}, func(t *testing.T, r *rig) {
				r.suffer(fault)
				r.send(Transfer, "stuck", alice, bank)
				r.send(Transfer, "innocent", bob, bank)
				require.Empty(t, r.after(busyAfter-1))
				require.ElementsMatch(t, []string{"stuck: busy", "innocent: saved"}, r.after(1))
			})
		})
	}
}

func TestTransfersBehindAStuckSaveAreAbandoned(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.suffer(faults{poison: "save"})
		r.send(Save, "save", alice)
		r.send(Transfer, "early", alice, bank)
		r.send(Change, "rename", alice)
		r.send(Transfer, "innocent", bob, bank)
		require.ElementsMatch(t, []string{"early: busy", "innocent: saved"}, r.after(busyAfter))

		r.send(Transfer, "late", alice, bank)
		require.Equal(t, []string{"late: busy"}, r.after(0))

		r.suffer(faults{})
		require.Equal(t, []string{"save: saved", "rename: saved"}, r.after(maxDelay))
		r.send(Transfer, "again", alice, bank)
		require.Equal(t, []string{"again: saved"}, r.after(0))
	})
}

func TestStreamOfStuckTransfersHoldsTheBankOnce(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.suffer(faults{locked: alice})
		r.send(Transfer, "stuck", alice, bank)
		require.Equal(t, []string{"stuck: busy"}, r.after(busyAfter))
		for range 20 {
			r.send(Load, "read", alice)
			r.send(Transfer, "stuck", alice, bank)
			r.send(Transfer, "innocent", bob, bank)
			require.ElementsMatch(t, []string{"read: loaded", "stuck: busy", "innocent: saved"}, r.after(0))
			r.after(5 * time.Second)
		}

		r.suffer(faults{})
		r.send(Transfer, "free", alice, bank)
		require.Equal(t, []string{"free: saved"}, r.after(0))

		r.suffer(faults{locked: alice})
		r.send(Transfer, "stuck anew", alice, bank)
		require.Empty(t, r.after(busyAfter-1))
	})
}

func TestIdleStuckKeyIsForgotten(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.suffer(faults{locked: alice})
		r.send(Transfer, "stuck", alice, bank)
		require.Equal(t, []string{"stuck: busy"}, r.after(time.Hour))
		r.send(Transfer, "stuck anew", alice, bank)
		require.Empty(t, r.after(busyAfter-1))
	})
}

func TestOutageRestartsAStuckKeysClock(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.suffer(faults{locked: alice})
		r.send(Save, "save", alice)
		r.send(Transfer, "before", alice, bank)
		require.Empty(t, r.after(time.Second))

		r.suffer(faults{away: true})
		require.Empty(t, r.after(time.Minute))
		r.send(Transfer, "during", alice, carol)

		r.suffer(faults{locked: alice})
		require.Empty(t, r.after(busyAfter-1))
		require.Equal(t, []string{"before: busy", "during: busy"}, r.after(maxDelay+1))
	})
}

func TestAbandonIsRetried(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.suffer(faults{locked: alice})
		r.send(Save, "save", alice)
		r.after(busyAfter)
		r.suffer(faults{away: true})
		r.send(Transfer, "stuck", alice, bank)
		require.Empty(t, r.after(time.Minute))
		r.suffer(faults{locked: alice})
		require.Equal(t, []string{"stuck: busy"}, r.after(maxDelay))
	})
}
