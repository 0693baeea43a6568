package writebehind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	alice Key = iota + 1
	bob
	carol
	bank
)

var (
	errPoison = errors.New("poison")
	errLocked = errors.New("locked")
)

type work struct {
	name  string
	keys  []Key
	bytes int
}

// faults is what is wrong with a rig's store.
type faults struct {
	away   bool
	locked Key           // writes that name it must retry
	poison string        // the work that fails its batch
	gate   chan struct{} // batches wait until it is closed
}

// rig is a queue on a fake store, which records what it sees.
type rig struct {
	*Queue[work, string]
	t *testing.T

	mu      sync.Mutex
	faults  faults
	batches [][]string
	answers []string // "name: answer"
}

// withRig runs a test on a fake clock.
func withRig(t *testing.T, o Options, test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t}
		r.Queue = New[work, string](r, o)
		defer func() { _ = r.drainWithin(0) }()
		test(t, r)
	})
}

func (r *rig) drainWithin(limit time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	return r.Drain(ctx)
}

func (r *rig) suffer(f faults) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.faults = f
}

func (r *rig) try(s Set[work, string], name string) (Ticket, error) {
	s.Work = work{name, s.Keys, s.Bytes}
	s.Done = func(answer string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.answers = append(r.answers, name+": "+answer)
	}
	return r.Submit(s)
}

func (r *rig) send(kind Kind, name string, keys ...Key) Ticket {
	r.t.Helper()
	ticket, err := r.try(Set[work, string]{Kind: kind, Keys: keys}, name)
	require.NoError(r.t, err)
	return ticket
}

// after moves the fake clock on, and returns the answers since it was last called.
func (r *rig) after(d time.Duration) []string {
	time.Sleep(d)
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	answers := r.answers
	r.answers = nil
	return answers
}

// seen returns the batches since it was last called.
func (r *rig) seen() [][]string {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	batches := r.batches
	r.batches = nil
	return batches
}

func (r *rig) Commit(ctx context.Context, batch []work) ([]Outcome[string], error) {
	return r.apply(ctx, batch, "saved")
}

func (r *rig) Load(ctx context.Context, batch []work) ([]Outcome[string], error) {
	return r.apply(ctx, batch, "loaded")
}

func (r *rig) Abandon(ctx context.Context, batch []work, _ []Key) ([]Outcome[string], error) {
	return r.apply(ctx, batch, "busy")
}

func (r *rig) Merge(_, arriving work) (work, int, bool) {
	return arriving, arriving.bytes, arriving.name != "unmergeable"
}

func (r *rig) apply(ctx context.Context, batch []work, answer string) ([]Outcome[string], error) {
	var names []string
	for _, w := range batch {
		names = append(names, w.name)
	}
	r.mu.Lock()
	r.batches = append(r.batches, names)
	f := r.faults
	r.mu.Unlock()

	if f.gate != nil {
		select {
		case <-f.gate:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if f.away {
		return nil, fmt.Errorf("connection refused: %w", ErrUnavailable)
	}
	if answer != "busy" && f.poison != "" && slices.Contains(names, f.poison) {
		return nil, errPoison
	}
	outcomes, heldBack := make([]Outcome[string], len(batch)), map[Key]bool{}
	for i, w := range batch {
		switch {
		case slices.ContainsFunc(w.keys, func(key Key) bool { return heldBack[key] }):
			outcomes[i].Retry = ErrBehind
		case answer == "saved" && slices.Contains(w.keys, f.locked):
			outcomes[i] = Outcome[string]{Retry: errLocked, Stuck: f.locked}
		default:
			outcomes[i].Answer = answer
			continue
		}
		for _, key := range w.keys {
			heldBack[key] = true
		}
	}
	return outcomes, nil
}
