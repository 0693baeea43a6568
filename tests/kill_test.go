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

// playThrough starts a round and causes a fault once part of it is confirmed. That part must then be stored.
func (c *ring) playThrough(fault func()) {
	c.rounds++
	for i, claim := range c.claims {
		claim.State.Progress.Xp = c.rounds
		claim.Save()
		c.host.Transfer(client.Pay(claim, c.claims[(i+1)%len(c.claims)], "gold", 1))
	}
	var saved []int64
	for paid, timeout := 0, time.After(patience); paid < 5; {
		select {
		case <-c.host.Ready():
		case <-timeout:
			require.FailNow(c.t, "the round makes no progress")
		}
		for event := range c.host.Poll() {
			switch event := event.(type) {
			case client.Saved:
				saved = append(saved, event.Claim.Key())
			case client.Transferred:
				paid++
			}
		}
	}
	require.Positive(c.t, c.host.Pending(), "the fault must meet work in flight")
	fault()
	assert.Subset(c.t, c.numbers(`SELECT id FROM realm.characters WHERE xp = ?`, c.rounds), saved)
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
	stuck, free := claims[0], claims[1]
	lock := s.db.Gorm(t.Context()).Begin()
	defer lock.Rollback()
	require.NoError(t, lock.Exec(`SELECT FROM realm.keys WHERE id = ? FOR UPDATE`, stuck.Key()).Error)

	stuck.Save()
	free.Save() // Its answer shows that the node has both.
	for host.Pending() > 1 {
		<-host.Ready()
		for range host.Poll() { //nolint:revive // only the count matters
		}
	}
	var exit *exec.ExitError
	require.ErrorAs(t, running.stop(syscall.SIGTERM), &exit, running.text())
	assert.Positive(t, exit.ExitCode())
	assert.Contains(t, running.text(), fmt.Sprintf("unsaved keys: [%d]", stuck.Key()))
}
