package server_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
)

func (o *owner) handOff(data *api.Data, to *rig) error {
	request := &api.ReleaseRequest{Operation: op(), Save: o.stamp(data), ReserveFor: to.host, ReserveTime: durationpb.New(24 * time.Hour)}
	return errOf(o.Release(o.t.Context(), request))
}

func TestAHandoffReservesTheCharacterForItsTarget(t *testing.T) {
	source := newRig(t, func(c *config.Config) { c.Hosts.Lease = time.Hour })
	target, stranger := join(t, source.node), join(t, source.node)
	player := source.player(having(1))
	require.NoError(t, player.handOff(having(2), target))
	for _, other := range []*rig{source, stranger} {
		refused(t, api.Code_RESERVED, errOf(other.Claim(t.Context(), &api.ClaimRequest{Host: other.host, Key: player.key})))
	}
	arrived := must(target.Claim(t.Context(), &api.ClaimRequest{Host: target.host, Key: player.key}))(t)
	require.EqualValues(t, 2, arrived.Snapshot.Data.Currencies["gold"])
}

func TestAHandoffToAnUnknownHostIsRefusedAndKeepsTheClaim(t *testing.T) {
	player := newRig(t).player(having(1))
	refused(t, api.Code_NOT_FOUND, player.handOff(having(2), &rig{host: 404}))
	require.EqualValues(t, 1, player.gold(player.key))
	require.NoError(t, player.save(having(3)))
}

func TestAReservationEndsWithItsTarget(t *testing.T) {
	source := newRig(t, func(c *config.Config) { c.Hosts.Lease = time.Hour })
	target, player := join(t, source.node), source.player(having(1))
	require.NoError(t, player.handOff(having(2), target))
	must(target.hosts.EndHost(t.Context(), &api.EndHostRequest{Host: target.host}))(t)
	back := must(source.Claim(t.Context(), &api.ClaimRequest{Host: source.host, Key: player.key}))(t)
	require.EqualValues(t, 2, back.Snapshot.Data.Currencies["gold"])
}

// A host's death is its silence. Once one has died, the other takes every step that it still can.
func TestACharacterSurvivesTheDeathOfEitherHostAtAnyStepOfAHandoff(t *testing.T) {
	const lease = 500 * time.Millisecond
	t.Parallel()
	for _, c := range []struct {
		dies  string
		after int   // steps: 1 the source saves, 2 it hands off, 3 the target claims, 4 it saves
		gold  int64 // the last confirmed save; each step saves its own number
	}{
		{"source", 0, 0}, {"source", 1, 1}, {"source", 2, 4}, {"source", 3, 4},
		{"target", 0, 2}, {"target", 2, 2}, {"target", 3, 2}, {"target", 4, 4},
		{"both", 2, 2},
	} {
		t.Run(fmt.Sprintf("%s after step %d", c.dies, c.after), func(t *testing.T) {
			source := newRig(t, func(c *config.Config) { c.Hosts.Lease = lease })
			target, rescuer := join(t, source.node), join(t, source.node)
			source.neverLapse()
			target.neverLapse()
			rescuer.neverLapse()
			rescuer.untilNodeIsSteady()
			takes := func(host string, step int) bool { return step <= c.after || c.dies != host && c.dies != "both" }

			player := source.player(having(0))
			if takes("source", 1) {
				require.NoError(t, player.save(having(1)))
			}
			if takes("source", 2) {
				require.NoError(t, player.handOff(having(2), target))
				if takes("target", 3) {
					player = target.claim(player.key)
				}
				if takes("target", 4) {
					require.NoError(t, player.save(having(4)))
				}
			}
			if c.dies == "source" && player.rig == target {
				require.NoError(t, player.logout(nil), "the source's death is nothing to a finished handoff")
			}
			for host, r := range map[string]*rig{"source": source, "target": target} {
				if !takes(host, 5) {
					must(r.hosts.Pulse(t.Context(), &api.PulseRequest{Host: r.host}))(t) // its last
				}
			}

			time.Sleep(lease) // the promise under test: one lease, and one attempt
			rescued := must(rescuer.Claim(t.Context(), &api.ClaimRequest{Host: rescuer.host, Key: player.key}))(t)
			require.Equal(t, c.gold, rescued.Snapshot.Data.Currencies["gold"])
			refused(t, api.Code_CLAIM_LOST, player.save(having(99)))
			require.Equal(t, c.gold, rescuer.gold(player.key))
		})
	}
}

// untilNodeIsSteady waits until the node believes in lapses, which it shows by reaping an ended host's scene.
func (r *rig) untilNodeIsSteady() {
	ended := join(r.t, r.node)
	ended.neverLapse()
	ended.hostScene("canary")
	must(ended.hosts.EndHost(r.t.Context(), &api.EndHostRequest{Host: ended.host}))(r.t)
	r.until(func() bool { return r.number(`SELECT count(*) FROM realm.scenes`) == 0 })
}
