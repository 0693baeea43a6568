package server_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo/history"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/repo/scenes"
)

// yearPasses leaves the realm as it would look if the clock had jumped a year ahead.
const yearPasses = `
	UPDATE realm.clock SET origin = origin - interval '1 year';
	UPDATE realm.points SET at = at - interval '1 year';
	UPDATE realm.scenes SET created_at = created_at - interval '1 year';
	UPDATE realm.parcels SET sent_at = sent_at - interval '1 year', expires_at = expires_at - interval '1 year'`

func TestAClockThatJumpsAheadReturnsNoParcelAndEndsNoHistoryOrScene(t *testing.T) {
	r := newRig(t, servertest.Alone(t))
	alice := r.player(nil)
	require.NoError(t, alice.logout(nil))
	r.post(&api.SendParcel{Sender: alice.key, Recipient: r.character(nil)})
	r.enqueueScene("meadow")
	require.NoError(t, r.node.Stop())
	db, ctx := r.node.DB, t.Context()
	must(realm.NewForCommand(db, config.Default()).ClockSweep()(ctx, 1))(t)
	sweep := func() []int {
		return []int{
			must(realm.NewForCommand(db, r.node.Config).ExpireParcels(ctx, 10))(t),
			must(history.Prune(ctx, db, time.Hour, 10))(t),
			must(scenes.New(db, time.Minute).SweepUnready(ctx, time.Minute, 10))(t),
		}
	}

	r.exec(yearPasses)
	must(realm.NewForCommand(db, config.Default()).ClockSweep()(ctx, 1))(t)
	assert.Equal(t, []int{0, 0, 0}, sweep())
	r.exec(`DELETE FROM realm.clock WHERE origin < now() - interval '1 day'`)
	assert.Equal(t, []int{1, 1, 1}, sweep(), "once the clock is believed")
}

func TestAClockThatJumpsAheadTakesNoClaimOrSceneFromAHost(t *testing.T) {
	r := newRig(t, func(c *config.Config) { c.Hosts.Lease = 200 * time.Millisecond })
	r.neverLapse()
	alice, rival := r.player(nil), join(t, r.node)
	r.hostScene("meadow")
	bystander := rival.player(nil)
	r.until(func() bool { return r.tryClaim(bystander.key) == nil }) // so the node now trusts lapses

	// The trigger holds the node's last note of the clock far in the past, as in the moment after a jump.
	r.exec(`CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.value = 1; RETURN NEW; END';
		CREATE TRIGGER hold BEFORE UPDATE ON realm.counters FOR EACH ROW WHEN (OLD.name = 'trusted_until') EXECUTE FUNCTION hold();
		UPDATE realm.counters SET value = 1 WHERE name = 'trusted_until'`)
	r.exec(`UPDATE realm.hosts SET lapses_at = now() - interval '1 minute' WHERE id = ?`, r.host)
	refused(t, api.Code_CLAIMED, rival.tryClaim(alice.key))
	reap := &api.ReapScenesRequest{World: "aldmere", OlderThan: durationpb.New(0)}
	assert.Zero(t, must(r.scenes().ReapLapsedScenes(t.Context(), reap))(t).Count)

	r.exec(`DROP TRIGGER hold ON realm.counters`)
	r.until(func() bool { return rival.tryClaim(alice.key) == nil })
}

func TestAReservationMadeWhileTheClockWasAheadKeepsNobodyOut(t *testing.T) {
	r := newRig(t)
	alice := r.character(nil)
	r.exec(`UPDATE realm.keys SET reserved_for = ?, reserved_until = now() + '1 year' WHERE id = ?`, join(t, r.node).host, alice)
	require.NoError(t, r.tryClaim(alice))
}
