package writebehind

import (
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// ids is a work that is only the numbers of the sets that it carries.
type ids = []int

// model drives a sequencer as callers, workers and a moody store would, and checks
// each step against plain lists of what every key is still owed.
type model struct {
	seq     *sequencer[ids, ids]
	now     instant
	sets    []Set[ids, ids]
	tickets map[int]Ticket
	owed    map[Key]ids  // the sets that hold each key, in arrival order
	open    map[int]bool // neither answered nor cancelled
	running [][]*job[ids, ids]
}

func newModel(t *rapid.T) *model {
	m := &model{tickets: map[int]Ticket{}, owed: map[Key]ids{}, open: map[int]bool{}}
	merge := func(waiting, arriving ids) (ids, int, bool) {
		owed := m.owed[m.sets[arriving[0]].Keys[0]]
		require.Equal(t, owed[len(owed)-len(waiting):], waiting, "merged over another set")
		require.Equal(t, Save, m.sets[waiting[0]].Kind)
		require.Equal(t, Save, m.sets[arriving[0]].Kind)
		require.False(t, m.isRunning(waiting[0]), "merged into a running save")
		return slices.Concat(waiting, arriving), len(waiting) * 7, arriving[0]%4 != 0
	}
	m.seq = newSequencer[ids, ids](Options{
		MaxBatch:      rapid.IntRange(1, 8).Draw(t, "MaxBatch"),
		MaxLoadBatch:  rapid.IntRange(1, 4).Draw(t, "MaxLoadBatch"),
		MaxBatchBytes: 200,
		KeyBytes:      4000,
		BusyAfter:     5 * time.Millisecond,
	}, merge, func(attempt int) time.Duration { return time.Duration(attempt) * time.Millisecond })
	return m
}

func (m *model) isRunning(id int) bool {
	return slices.ContainsFunc(slices.Concat(m.running...), func(j *job[ids, ids]) bool { return slices.Contains(j.work, id) })
}

func (m *model) release(id int) {
	for _, key := range m.sets[id].Keys {
		m.owed[key] = slices.DeleteFunc(m.owed[key], func(other int) bool { return other == id })
	}
}

func (m *model) submit(t *rapid.T) {
	id := len(m.sets)
	set := Set[ids, ids]{
		Kind:  rapid.SampledFrom([]Kind{Save, Change, Transfer, Load}).Draw(t, "kind"),
		Keys:  rapid.SliceOfNDistinct(rapid.Int64Range(1, 4), 0, 3, rapid.ID).Draw(t, "keys"),
		Bytes: rapid.IntRange(0, 250).Draw(t, "bytes"),
		Work:  ids{id},
		Done: func(answer ids) {
			require.Contains(t, answer, id, "got another set's answer")
			require.True(t, m.open[id], "answered twice, or after a cancel")
			delete(m.open, id)
			m.release(id)
		},
	}
	if set.Kind == Save {
		set.Keys = []Key{rapid.Int64Range(1, 4).Draw(t, "key")}
	}
	m.sets = append(m.sets, set)
	ticket, err := m.seq.submit(set, m.now)
	if err != nil {
		require.ErrorIs(t, err, ErrFull)
		return
	}
	m.open[id], m.tickets[id] = true, ticket
	for _, key := range set.Keys {
		m.owed[key] = append(m.owed[key], id)
	}
}

func (m *model) cancel(t *rapid.T) {
	if len(m.sets) == 0 {
		t.Skip()
	}
	id := rapid.IntRange(0, len(m.sets)-1).Draw(t, "id")
	m.seq.cancel(m.tickets[id])
	if m.sets[id].Kind == Load {
		delete(m.open, id)
		if !m.isRunning(id) {
			m.release(id)
		}
	}
}

func (m *model) take(t *rapid.T, p pool) {
	batch := m.seq.take(p)
	if batch == nil {
		return
	}
	require.LessOrEqual(t, len(batch), [pools]int{m.seq.MaxBatch, m.seq.MaxLoadBatch}[p])
	taken, bytes := map[Key]ids{}, 0
	for i, j := range batch {
		require.Equal(t, p == loadPool, j.kind == Load)
		require.Equal(t, batch[0].call(), j.call())
		require.False(t, m.isRunning(j.work[0]), "running twice")
		require.True(t, i == 0 || batch[i-1].work[0] < j.work[0], "not in arrival order")
		bytes += j.bytes
		for _, p := range j.held() {
			taken[p.key] = append(taken[p.key], j.work...)
		}
	}
	require.True(t, len(batch) == 1 || bytes <= m.seq.MaxBatchBytes)
	for key, got := range taken {
		require.Equal(t, m.owed[key][:len(got)], got, "overtook a set of key %d", key)
	}
	m.running = append(m.running, batch)
}

// settle ends a running batch. retry picks each set's outcome, and may be nil.
func (m *model) settle(index int, err error, retry func(*job[ids, ids]) Outcome[ids]) {
	batch := m.running[index]
	m.running = slices.Delete(m.running, index, index+1)
	outcomes, heldBack := make([]Outcome[ids], len(batch)), map[Key]bool{}
	for i, j := range batch {
		if slices.ContainsFunc(j.keys(), func(key Key) bool { return heldBack[key] }) {
			outcomes[i].Retry = ErrBehind
		} else if retry != nil {
			outcomes[i] = retry(j)
		}
		for _, key := range j.keys() {
			heldBack[key] = heldBack[key] || outcomes[i].Retry != nil
		}
		outcomes[i].Answer = j.work
		if !m.open[j.work[0]] {
			m.release(j.work[0])
		}
	}
	for _, r := range m.seq.settle(batch, outcomes, err, m.now) {
		r.deliver()
	}
}

func (m *model) settleAtRandom(t *rapid.T) {
	if len(m.running) == 0 {
		t.Skip()
	}
	err := rapid.SampledFrom([]error{nil, nil, nil, errPoison, ErrUnavailable}).Draw(t, "err")
	m.settle(rapid.IntRange(0, len(m.running)-1).Draw(t, "batch"), err, func(j *job[ids, ids]) Outcome[ids] {
		if rapid.Bool().Draw(t, "retry") {
			return Outcome[ids]{Retry: errLocked, Stuck: rapid.SampledFrom(append(j.keys(), 0)).Draw(t, "stuck")}
		}
		return Outcome[ids]{}
	})
}

func (m *model) check(t *rapid.T) {
	bytes := 0
	for j := m.seq.oldest; j != nil; j = j.newer {
		bytes += j.cost()
		require.True(t, j.blocked > 0 || !j.idle(), "a free set is not on offer")
		if j.abandoned {
			require.Equal(t, Transfer, j.kind)
			m.release(j.work[0])
		}
	}
	require.Equal(t, bytes, m.seq.bytes)
	for key, l := range m.seq.lanes {
		var queued ids
		bytes = 0
		for p := l.head; p != nil; p = p.next {
			queued, bytes = append(queued, p.job.work...), bytes+p.job.cost()
		}
		require.Equal(t, m.owed[key], queued)
		require.Equal(t, bytes, l.bytes)
		require.LessOrEqual(t, bytes, m.seq.KeyBytes)
	}
}

// wander takes random steps, with faults.
func (m *model) wander(t *rapid.T) {
	t.Repeat(map[string]func(*rapid.T){
		"submit": m.submit,
		"burst": func(t *rapid.T) {
			for range 5 {
				m.submit(t)
				m.check(t)
			}
		},
		"cancel":     m.cancel,
		"take saves": func(t *rapid.T) { m.take(t, savePool) },
		"take loads": func(t *rapid.T) { m.take(t, loadPool) },
		"settle":     m.settleAtRandom,
		"wait": func(t *rapid.T) {
			m.now += rapid.SampledFrom([]instant{time.Millisecond, 10 * time.Millisecond}).Draw(t, "wait")
			m.seq.advance(m.now)
		},
		"": m.check,
	})
}

// turn gives each pool one batch, on a healthy store.
func (m *model) turn(t *rapid.T) {
	for at, ok := m.seq.nextWakeUp(); ok; at, ok = m.seq.nextWakeUp() {
		m.now = max(m.now, at)
		m.seq.advance(m.now)
	}
	m.take(t, savePool)
	m.take(t, loadPool)
	require.NotEmpty(t, m.running, "deadlock")
	for len(m.running) > 0 {
		m.settle(0, nil, nil)
		m.check(t)
	}
}
