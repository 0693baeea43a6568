package writebehind

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestEachCapRefusesByNameUntilThereIsRoom(t *testing.T) {
	withRig(t, Options{KeyBytes: 15_000, HostBytes: 25_000, TotalBytes: 35_000}, func(t *testing.T, r *rig) {
		try := func(host int64, key Key) error {
			_, err := r.try(Set[work, string]{Kind: Change, Keys: []Key{key}, Host: host, Bytes: 10_000}, "change")
			return err
		}
		release := r.Hold()
		require.NoError(t, try(7, alice))
		require.ErrorContains(t, try(7, alice), "key 1")
		require.NoError(t, try(7, bob))
		require.ErrorContains(t, try(7, carol), "host 7")
		require.NoError(t, try(8, carol))
		require.ErrorContains(t, try(9, bank), "total")
		require.ErrorIs(t, try(9, bank), ErrFull)
		release()
		require.Len(t, r.after(0), 3)
		require.NoError(t, try(7, alice))
	})
}

func TestOversizedSetIsAdmittedAlone(t *testing.T) {
	withRig(t, Options{KeyBytes: 100, HostBytes: 100, TotalBytes: 100, MaxBatchBytes: 100}, func(t *testing.T, r *rig) {
		huge := Set[work, string]{Keys: []Key{alice}, Bytes: 1000}
		release := r.Hold()
		_, err := r.try(huge, "first")
		require.NoError(t, err)
		_, err = r.try(huge, "second")
		require.ErrorIs(t, err, ErrFull)
		release()
		require.Equal(t, [][]string{{"first"}}, r.seen(), "a refused merge changes nothing")
	})
}

func TestTenMinutesOfOutageFitTheDefaults(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		const keys, rounds = 10_000, 60
		answered := 0
		done := func(string) { answered++ }
		r.suffer(faults{away: true})
		for range rounds {
			for key := range Key(keys) {
				if _, err := r.Submit(Set[work, string]{Keys: []Key{key + 1}, Bytes: 300, Work: work{bytes: 300}, Done: done}); err != nil {
					t.Fatal(err)
				}
			}
			r.after(10 * time.Second)
		}
		r.suffer(faults{})
		require.NoError(t, r.drainWithin(2*maxDelay))
		require.Equal(t, keys*rounds, answered)
	})
}

func TestCapsCountTheQueuesOwnMemory(t *testing.T) {
	liveBytes := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for name, setFor := range map[string]func(Key) Set[int, int]{
		"saves":     func(k Key) Set[int, int] { return Set[int, int]{Keys: []Key{k}} },
		"merges":    func(Key) Set[int, int] { return Set[int, int]{Keys: []Key{alice}} },
		"loads":     func(k Key) Set[int, int] { return Set[int, int]{Kind: Load, Keys: []Key{k}} },
		"transfers": func(k Key) Set[int, int] { return Set[int, int]{Kind: Transfer, Keys: []Key{k, -k}} },
	} {
		const limit = 16 << 20
		before := liveBytes()
		s := newSequencer[int, int](Options{TotalBytes: limit}, quickStore{}.Merge, nil)
		var err error
		for key := Key(1); err == nil; key++ {
			_, err = s.submit(setFor(key), 0)
		}
		require.Less(t, liveBytes()-before, limit*11/10, name)
		runtime.KeepAlive(s)
	}
}
