package tests

import (
	"fmt"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/relay"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

// A ring is characters that each gain a point, pay their neighbour a coin and save, round after round.
type ring struct {
	*stage
	host   *client.Host
	claims []*client.Claim
	rounds int64
}

func newRing(s *stage, addrs ...string) *ring {
	host := s.connect(addrs...)
	keys := s.characters(host, addrs[0], 200, &api.Data{Currencies: map[string]int64{"gold": 100}})
	return &ring{stage: s, host: host, claims: claimAll(s.t, host, keys)}
}

// playThrough has half of the ring play, and causes a fault while a node writes the other half. The first must then be stored.
func (c *ring) playThrough(fault func()) {
	c.rounds++
	play := func(from, to int) {
		for i := from; i < to; i++ {
			c.claims[i].State.Progress.Xp = c.rounds
			c.claims[i].Save()
			c.host.Transfer(client.Pay(c.claims[i], c.claims[(i+1)%len(c.claims)], "gold", 1))
		}
	}
	half := len(c.claims) / 2
	play(0, half)
	var saved []int64
	for _, event := range answers[client.Saved](c.t, c.host) {
		saved = append(saved, event.Claim.Key())
	}
	require.Len(c.t, saved, half)
	play(half, len(c.claims))
	c.holdUpRound(c.host, "realm.ledger")()
	fault()
	assert.Subset(c.t, c.numbers(`SELECT id FROM realm.characters WHERE xp = ?`, c.rounds), saved)
}

// holdUpRound locks a table against writes, and returns once the host's next round waits for it.
func (s *stage) holdUpRound(host *client.Host, table string) (release func()) {
	lock := s.db.Gorm(s.t.Context()).Begin()
	require.NoError(s.t, lock.Exec(`LOCK TABLE `+table+` IN EXCLUSIVE MODE`).Error)
	const waiters = `SELECT pid FROM pg_locks JOIN pg_database d ON d.oid = database
		WHERE datname = current_database() AND relation = ?::regclass AND NOT granted`
	for began := time.Now(); len(s.numbers(waiters, table)) == 0; pause(s.t.Context(), time.Millisecond) {
		require.Less(s.t, time.Since(began), patience, "no round has come")
		for event := range host.Poll() {
			require.IsNotType(s.t, client.Refused{}, event)
		}
	}
	return func() { lock.Rollback() }
}

// settle waits for the round's end, and checks that all of every round is stored, once.
func (c *ring) settle() {
	answers[client.Saved](c.t, c.host)
	each := func(value int64) []int64 { return slices.Repeat([]int64{value}, len(c.claims)) }
	assert.Equal(c.t, each(c.rounds), c.numbers(`SELECT xp FROM realm.characters`))
	assert.Equal(c.t, each(c.rounds), c.numbers(`SELECT count(*) FROM realm.ledger WHERE source_id <> 0 GROUP BY source_id`))
	assert.Equal(c.t, each(100), c.numbers(`SELECT amounts[1] FROM realm.keys`))
}

func TestKilledNodeLosesNothingConfirmedAndClientsCarryOnAfterItsRestart(t *testing.T) {
	t.Parallel()
	s := newStage(t, repotest.Migrated(t))
	e, port := onDatabase(s.database, crowded...), relay.New(t)
	serve := func() *node {
		n := e.serve(t)
		port.SetTarget("tcp", n.addr)
		return n
	}
	running := serve()
	c := newRing(s, port.Addr)
	for range 3 {
		c.playThrough(running.kill)
		running = serve()
		c.settle()
	}
	require.NoError(t, c.host.Close(t.Context()))
}

func TestClientsFailOverFromAKilledAFrozenAndADrainedNode(t *testing.T) {
	t.Parallel()
	s := newStage(t, repotest.Migrated(t))
	e := onDatabase(s.database, crowded...)
	killed, frozen, drained, last := e.serve(t), e.serve(t), e.serve(t), e.serve(t)
	c := newRing(s, killed.addr, frozen.addr, drained.addr, last.addr)
	for _, fault := range []func(){
		killed.kill,
		func() { require.NoError(t, frozen.Process.Signal(syscall.SIGSTOP)) },
		func() { require.NoError(t, drained.stop(syscall.SIGTERM), drained.text()) },
	} {
		c.playThrough(fault)
		c.settle()
	}
	// What the frozen node still holds is now rounds old, and must change nothing.
	require.NoError(t, frozen.Process.Signal(syscall.SIGCONT))
	require.NoError(t, frozen.stop(syscall.SIGTERM), frozen.text())
	c.settle()
	require.NoError(t, c.host.Close(t.Context()))
}

func TestSIGTERMPastTheDrainDeadlineExitsNonZeroAndNamesTheUnsavedKeys(t *testing.T) {
	t.Parallel()
	s := newStage(t, repotest.Migrated(t))
	running := onDatabase(s.database, append(crowded, "NEXUS_PERSISTENCE_DRAIN_TIMEOUT=200ms")...).serve(t)
	host := s.connect(running.addr)
	claims := claimAll(t, host, s.characters(host, running.addr, 2, nil))
	stuck := claims[0] // The other has nothing to save.
	stuck.State.Progress.Xp++
	stuck.Save()
	release := s.holdUpRound(host, "realm.cursors")
	defer release()

	var exit *exec.ExitError
	require.ErrorAs(t, running.stop(syscall.SIGTERM), &exit, running.text())
	assert.Positive(t, exit.ExitCode())
	assert.Contains(t, running.text(), fmt.Sprintf("unsaved keys: [%d]", stuck.Key()))
}
