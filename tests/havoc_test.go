package tests

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/relay"
)

const restartPause = 100 * time.Millisecond

// A fault does its harm, undoes what can be undone, and reports whether it struck.
type fault struct {
	name   string
	strike func(ctx context.Context, dice *rand.Rand) bool
}

// A gremlin deals its faults like cards, one at a time. No two gremlins share a process.
type gremlin struct {
	rest   time.Duration // the longest between two faults
	faults []fault
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func upTo(dice *rand.Rand, d time.Duration) time.Duration {
	return time.Duration(dice.Int64N(int64(d)))
}

// on makes a fault that always strikes one of the targets.
func on[T any](name string, targets []T, strike func(context.Context, *rand.Rand, T)) fault {
	return fault{name, func(ctx context.Context, dice *rand.Rand) bool {
		strike(ctx, dice, targets[dice.IntN(len(targets))])
		return true
	}}
}

func (r *faultRealm) gremlins() []gremlin {
	var fronts, backs []*relay.Relay
	for _, n := range r.nodes {
		fronts, backs = append(fronts, n.front), append(backs, n.back)
	}
	return []gremlin{
		{time.Second, []fault{
			on("kill a node", r.nodes, func(ctx context.Context, dice *rand.Rand, n *realmNode) {
				n.kill()
				pause(ctx, upTo(dice, 500*time.Millisecond))
				r.startNode(n)
			}),
			on("freeze a node", r.nodes, func(ctx context.Context, dice *rand.Rand, n *realmNode) {
				r.freeze(ctx, n.process, upTo(dice, 1500*time.Millisecond))
			}),
			on("drain a node", r.nodes, func(_ context.Context, _ *rand.Rand, n *realmNode) {
				_ = n.stop(syscall.SIGTERM) // other faults may keep it from finishing
				r.startNode(n)
			}),
		}},
		{time.Second, r.gameFaults("a game server", r.games[1:])},
		{4 * time.Second, r.gameFaults("the barterer", r.games[:1])},
		{3 * time.Second, []fault{
			{"crash PostgreSQL", func(context.Context, *rand.Rand) bool {
				require.NoError(r.t, r.postgres.Crash())
				require.NoError(r.t, r.postgres.Restart(r.t.Context()))
				return true
			}},
			{"lock rows", r.lockRows}, {"lock rows", r.lockRows}, {"lock rows", r.lockRows}, {"lock rows", r.lockRows},
		}},
		{time.Second, linkFaults("game servers", fronts)},
		{2 * time.Second, linkFaults("PostgreSQL", backs)},
		{time.Second, []fault{{"drop the reply to COMMIT", func(ctx context.Context, dice *rand.Rand) bool {
			select {
			case <-backs[dice.IntN(len(backs))].LoseReply(relay.CommitReply):
				return true
			case <-ctx.Done():
				return false
			}
		}}}},
	}
}

func (r *faultRealm) gameFaults(who string, games []*realmGame) []fault {
	return []fault{
		on("kill "+who, games, func(_ context.Context, _ *rand.Rand, g *realmGame) {
			g.kill()
			r.startGame(g)
		}),
		on("freeze "+who, games, func(ctx context.Context, dice *rand.Rand, g *realmGame) {
			r.freeze(ctx, g.process, time.Second+upTo(dice, time.Second)) // past its lease
		}),
	}
}

func linkFaults(side string, links []*relay.Relay) []fault {
	return []fault{
		on("cut the link to "+side, links, func(_ context.Context, _ *rand.Rand, l *relay.Relay) { l.Cut() }),
		on("silence the link to "+side, links, func(_ context.Context, _ *rand.Rand, l *relay.Relay) { l.Silence() }),
		on("half-close the link to "+side, links, func(_ context.Context, dice *rand.Rand, l *relay.Relay) { l.HalfClose(dice.IntN(2) == 0) }),
		on("delay the link to "+side, links, func(ctx context.Context, dice *rand.Rand, l *relay.Relay) {
			l.Delay(upTo(dice, 100*time.Millisecond))
			pause(ctx, upTo(dice, 500*time.Millisecond))
			l.Delay(0)
		}),
	}
}

func (r *faultRealm) freeze(ctx context.Context, p *process, d time.Duration) {
	require.NoError(r.t, p.Process.Signal(syscall.SIGSTOP), p.text())
	pause(ctx, d)
	require.NoError(r.t, p.Process.Signal(syscall.SIGCONT))
}

// lockRows holds a bank and some characters, or their items. One time in four that outlasts a transfer's patience.
func (r *faultRealm) lockRows(ctx context.Context, dice *rand.Rand) bool {
	keys := []int64{r.plan.Banks[dice.IntN(len(r.plan.Banks))]}
	for range 5 {
		keys = append(keys, r.plan.Characters[dice.IntN(len(r.plan.Characters))])
	}
	rows := []string{`realm.keys WHERE id IN ?`, `realm.items WHERE holder_id IN ?`}[dice.IntN(2)]
	hold := []time.Duration{100, 200, 400, 2200}[dice.IntN(4)] * time.Millisecond
	tx := r.db.Gorm(ctx).Begin()
	if tx.Error != nil { // a connection from before a crash
		return false
	}
	defer tx.Rollback()
	locked := tx.Exec(`SELECT FROM `+rows+` FOR UPDATE SKIP LOCKED`, keys).RowsAffected > 0
	pause(ctx, hold)
	return locked
}

// havoc is the gremlins at work.
type havoc struct {
	stop    func()
	allowed atomic.Int64 // how many faults may have struck by now

	mu     sync.Mutex
	struck map[string]int
}

func (r *faultRealm) unleash(seed uint64) *havoc {
	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	h := &havoc{struck: map[string]int{}, stop: func() {
		cancel()
		running.Wait()
	}}
	gremlins := r.gremlins()
	for _, g := range gremlins {
		for _, f := range g.faults {
			h.struck[f.name] = 0
		}
	}
	for i, g := range gremlins {
		running.Go(func() { h.deal(ctx, g, rand.New(rand.NewPCG(seed, uint64(i)))) })
	}
	return h
}

func (h *havoc) deal(ctx context.Context, g gremlin, dice *rand.Rand) {
	for {
		for _, i := range dice.Perm(len(g.faults)) {
			if h.awaitTurn(ctx, upTo(dice, g.rest), g.rest/2); ctx.Err() != nil {
				return
			}
			if g.faults[i].strike(ctx, dice) {
				h.mu.Lock()
				h.struck[g.faults[i].name]++
				h.mu.Unlock()
			}
		}
	}
}

// awaitTurn rests, and then skips turns for as long as the faults are ahead of the work.
func (h *havoc) awaitTurn(ctx context.Context, rest, turn time.Duration) {
	for pause(ctx, rest); ctx.Err() == nil; pause(ctx, turn) {
		if total, rarest := h.tally(); rarest == 0 || int64(total) < h.allowed.Load() {
			return
		}
	}
}

// tally returns how many faults have struck, and how often the rarest kind has.
func (h *havoc) tally() (total, rarest int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	rarest = 1 << 30
	for _, times := range h.struck {
		total, rarest = total+times, min(rarest, times)
	}
	return total, rarest
}
