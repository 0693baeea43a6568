package writebehind

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

// quickStore does nothing, so that only the queue is measured.
type quickStore struct{}

func (quickStore) Commit(_ context.Context, batch []int) ([]Outcome[int], error) {
	return make([]Outcome[int], len(batch)), nil
}

func (s quickStore) Load(ctx context.Context, batch []int) ([]Outcome[int], error) {
	return s.Commit(ctx, batch)
}

func (s quickStore) Abandon(ctx context.Context, batch []int, _ []Key) ([]Outcome[int], error) {
	return s.Commit(ctx, batch)
}

func (quickStore) Merge(_, arriving int) (int, int, bool) { return arriving, 0, true }

// BenchmarkSubmitToDone gives the cost of one set, with a short and a long backlog.
func BenchmarkSubmitToDone(b *testing.B) {
	for _, shape := range []struct {
		name string
		kind Kind
		keys func(keys []Key, i Key) []Key
	}{
		{"saves", Save, func(keys []Key, i Key) []Key { return append(keys, i) }},
		{"loads", Load, func(keys []Key, i Key) []Key { return append(keys, i) }},
		{"one key", Change, func(keys []Key, _ Key) []Key { return append(keys, alice) }},
		{"one bank", Transfer, func(keys []Key, i Key) []Key { return append(keys, i, -bank) }},
	} {
		for _, backlog := range []int{500, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, backlog), func(b *testing.B) {
				q := New(quickStore{}, Options{KeyBytes: 128 << 20})
				answered, allAnswered := 0, make(chan struct{}, 1)
				done := func(int) {
					if answered++; answered%backlog == 0 {
						allAnswered <- struct{}{}
					}
				}
				keys, queued, release := make([]Key, 0, 2), 0, q.Hold()
				b.ReportAllocs()
				for b.Loop() {
					queued++
					if _, err := q.Submit(Set[int, int]{Kind: shape.kind, Keys: shape.keys(keys, Key(queued)), Done: done}); err != nil {
						b.Fatal(err)
					}
					if queued == backlog {
						release()
						<-allAnswered
						queued, release = 0, q.Hold()
					}
				}
				require.NoError(b, q.Drain(b.Context()))
			})
		}
	}
}
