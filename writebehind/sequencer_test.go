package writebehind

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestEverySetIsAnsweredOnceAndInOrderWhateverFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := newModel(t)
		m.wander(t)
		for m.seq.jobs > 0 {
			m.turn(t)
		}
		require.Empty(t, m.open)
		require.Empty(t, m.seq.lanes)
		require.Empty(t, m.seq.tickets)
		require.Empty(t, m.seq.hostBytes)
		require.Zero(t, m.seq.retrying.Len())
	})
}

func TestNewArrivalsStarveNoOlderSet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := newModel(t)
		m.wander(t)
		for len(m.running) > 0 {
			m.settle(0, nil, nil)
			m.check(t)
		}
		for turns := min(m.seq.jobs, 20); turns > 0 && m.seq.jobs > 0; turns-- {
			oldest := m.seq.oldest.work[0]
			for range 3 {
				m.submit(t)
				m.check(t)
			}
			m.turn(t)
			require.False(t, m.open[oldest], "the oldest set was passed over")
		}
	})
}

func TestOneBatchTakesAllWritesHoweverTheirKeysCross(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newSequencer[ids, ids](Options{}, nil, nil)
		keys := rapid.SliceOfN(rapid.SliceOf(rapid.Int64Range(1, 6)), 1, 100).Draw(t, "keys")
		for _, keys := range keys {
			_, err := s.submit(Set[ids, ids]{Kind: Transfer, Keys: keys}, 0)
			require.NoError(t, err)
		}
		require.Len(t, s.take(savePool), len(keys))
	})
}
