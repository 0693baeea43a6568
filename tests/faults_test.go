package tests

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/repo/recovery"
	"github.com/nexus/nexus/tests/checker"
	"github.com/nexus/nexus/tests/game"
)

var (
	longRun   = flag.Float64("faults.long", 0, "run the fault harness for this many thousand faults and million operations")
	faultSeed = flag.Uint64("faults.seed", 0, "the seed of the fault harness; random if unset")
)

// A goal is how much a run must have seen before the faults stop. Every kind of fault strikes at least once.
type goal struct{ faults, operations int }

// allowance keeps the faults in step with the work, so that a slow machine does not spend the run on recovering.
func (g goal) allowance(operations int) int { return headStart + g.faults*operations/g.operations }

const headStart = 60 // faults

// expectedRefusals are those that a game meets through no fault of its own or of nexus.
var expectedRefusals = []string{
	"CLAIMED", "RESERVED", "CLAIM_LOST", "HOST_ENDED", "BUSY", "UNAVAILABLE", "NOT_ENOUGH", "NOT_YOURS", "NOT_FOUND", "CONDITION_FAILED",
	"BID_TOO_LOW", "WRONG_STATUS", // of bids that are too late
	"careless CLAIMED", "careless RESERVED", "careless CLAIM_LOST", "careless BUSY", "careless STALE_BASE", "careless OVERTAKEN",
}

func TestPromisesHoldUnderFaults(t *testing.T) {
	t.Parallel()
	until := goal{faults: 30, operations: 10_000}
	if *longRun > 0 {
		until = goal{faults: int(*longRun * 1000), operations: int(*longRun * 1_000_000)}
	}
	r, findings := runWithFaults(t, builtPrograms(), until)
	assert.Empty(t, summary(findings))
	assert.Subset(t, expectedRefusals, slices.Collect(maps.Keys(r.history.Refusals)))
	for _, kind := range []checker.Kind{checker.Saved, checker.Released, checker.Transferred, checker.Loaded, checker.Bartered} {
		assert.Positive(t, r.history.Counts[kind], kind)
	}
	faults, err := recovery.Verify(t.Context(), r.db)
	require.NoError(t, err)
	assert.Empty(t, faults)
}

// runWithFaults plays until the goal, lets all work finish, and checks the history.
func runWithFaults(t *testing.T, run programs, until goal) (*faultRealm, checker.Findings) {
	seed := cmp.Or(*faultSeed, rand.Uint64())
	t.Logf("seed: -faults.seed=%d (add -artifacts to keep the history)", seed)
	r := newFaultRealm(t, run, seed)
	first, began := r.stored(), time.Now()
	for i, role := range append([]game.Role{game.Barterer, game.Careless}, slices.Repeat([]game.Role{game.Trader}, faultZones)...) {
		r.games = append(r.games, &realmGame{role: role})
		r.startGame(r.games[i])
	}

	h := r.unleash(seed)
	defer h.stop()
	for progress, at := 0, time.Now(); ; {
		pause(t.Context(), 200*time.Millisecond)
		r.catchUp()
		h.allowed.Store(int64(until.allowance(r.history.Operations)))
		if total, rarest := h.tally(); total >= until.faults && rarest > 0 && r.history.Operations >= until.operations {
			break
		}
		if r.history.Operations > progress {
			progress, at = r.history.Operations, time.Now()
		}
		require.False(t, t.Failed(), "a fault could not be dealt")
		require.Less(t, time.Since(at), patience, "nothing succeeds any more")
	}
	h.stop()
	r.killBartererAtWork()
	calm := time.Now()
	r.finish()

	total, _ := h.tally()
	t.Logf("%d faults and %d successful operations in %v; all work finished %v later\nfaults: %s\nrecords: %s\nrefusals: %s", total, r.history.Operations,
		calm.Sub(began).Round(time.Second), time.Since(calm).Round(time.Millisecond), listed(h.struck), listed(r.history.Counts), listed(r.history.Refusals))
	last := r.stored()
	findings := r.history.Check(first, last)
	t.Logf("saves of barterers: %d; hosts with a stuck key left out: %d; kinds of breach: %d", r.history.BarterSaves, len(last.LeftOut), len(findings))
	return r, findings
}

func listed[Name ~string](counts map[Name]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(name, " ", counts[name]))
	}
	return strings.Join(parts, ", ")
}

// killBartererAtWork makes sure of one crash amid saved and unsaved hand-overs, which the other faults leave to chance.
func (r *faultRealm) killBartererAtWork() {
	r.catchUp()
	for enough, began := r.history.BarterSaves+200, time.Now(); r.history.BarterSaves < enough; r.catchUp() {
		require.Less(r.t, time.Since(began), patience, "the barterer saves nothing: %s", r.games[0].text())
		pause(r.t.Context(), 50*time.Millisecond)
	}
	r.games[0].kill()
	r.startGame(r.games[0])
}

// finish has every game server wait for its answers, and every node empty its queue.
func (r *faultRealm) finish() {
	for _, g := range r.games {
		_ = g.input.Close() // it is closed already if the game server has died
	}
	for _, g := range r.games {
		require.NoError(r.t, g.wait(), g.text())
	}
	for _, n := range r.nodes {
		require.NoError(r.t, n.Process.Signal(syscall.SIGTERM), n.text())
	}
	for _, n := range r.nodes {
		require.NoError(r.t, n.wait(), n.text())
	}
	for _, p := range r.ran {
		require.NotRegexp(r.t, `panic|fatal error`, p.text())
	}
	r.catchUp()
	require.Equal(r.t, len(r.games), r.history.Counts[checker.Finished])
}

func summary(findings checker.Findings) string {
	var text strings.Builder
	for breach, cases := range findings {
		fmt.Fprintf(&text, "%s, %d times, such as: %s\n", breach, len(cases), strings.Join(cases[:min(len(cases), 2)], "; "))
	}
	return text.String()
}
