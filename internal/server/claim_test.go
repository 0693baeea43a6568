package server_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func shortLease(c *config.Config) { c.Hosts.Lease = 300 * time.Millisecond }

// secondNode is a host on another node of the same database.
func (r *rig) secondNode() *rig { return join(r.t, servertest.Start(r.t, servertest.Like(r.node))) }

func (r *rig) tryClaim(key int64) error {
	return errOf(r.Claim(r.t.Context(), &api.ClaimRequest{Host: r.host, Key: key}))
}

func (r *rig) pulse(seen ...int64) []*api.Notice {
	return must(r.hosts.Pulse(r.t.Context(), &api.PulseRequest{Host: r.host, Seen: seen}))(r.t).Notices
}

// race runs n calls at once, and counts their refusals by code. A success counts as CODE_UNSPECIFIED.
func race(t *testing.T, n int, call func(i int) error) map[api.Code]int {
	errs := make([]error, n)
	var racers sync.WaitGroup
	for i := range n {
		racers.Go(func() { errs[i] = call(i) })
	}
	racers.Wait()
	codes := map[api.Code]int{}
	for _, err := range errs {
		if api.RefusalOf(err) == nil {
			require.NoError(t, err)
		}
		codes[api.RefusalOf(err).GetCode()]++
	}
	return codes
}

const won = api.Code_CODE_UNSPECIFIED

func TestSlowSaveChangesNothingAfterALaterOneOnAnotherNode(t *testing.T) {
	r := newRig(t)
	other := r.secondNode()
	alice := r.player(having(0))
	slow := alice.stamp(having(1))
	require.NoError(t, alice.save(having(2)))

	require.NoError(t, errOf(other.Save(t.Context(), slow)), "it is covered")
	require.NoError(t, alice.logout(having(3)))
	require.NoError(t, errOf(other.Save(t.Context(), slow)), "and still is after the logout")
	refused(t, api.Code_CLAIM_LOST, alice.save(having(4)))
	other.claim(alice.key)
	refused(t, api.Code_CLAIM_LOST, errOf(other.Save(t.Context(), slow)))
	assert.EqualValues(t, 3, r.gold(alice.key))
}

func TestRelogGetsTheFinalSaveOrIsToldItIsStillClaimed(t *testing.T) {
	r := newRig(t)
	other := r.secondNode()
	alice := r.player(having(0))
	r.exec(`CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.03); RETURN NEW; END';
		CREATE TRIGGER slowly BEFORE UPDATE ON realm.keys FOR EACH ROW EXECUTE FUNCTION slowly()`)

	for round, next := range []*rig{r, other, other, r} {
		gold := int64(round + 1)
		loggedOut := make(chan error)
		go func() { loggedOut <- alice.logout(having(gold)) }()
		claim, err := next.Claim(t.Context(), &api.ClaimRequest{Host: next.host, Key: alice.key})
		for err != nil {
			refused(t, api.Code_CLAIMED, err)
			claim, err = next.Claim(t.Context(), &api.ClaimRequest{Host: next.host, Key: alice.key})
		}
		assert.Equal(t, gold, claim.Snapshot.Data.Currencies["gold"])
		require.NoError(t, <-loggedOut)
		alice = &owner{rig: next, key: alice.key, epoch: claim.Epoch}
	}
}

func TestOneOfFiftyClaimsWinsAndSurvivesARestart(t *testing.T) {
	r := newRig(t)
	hosts := []*rig{r, r.secondNode()}
	key := r.character(nil)
	assert.Equal(t, map[api.Code]int{won: 1, api.Code_CLAIMED: 49}, race(t, 50, func(i int) error { return hosts[i%2].tryClaim(key) }))

	require.NoError(t, r.node.Stop())
	require.NoError(t, hosts[1].node.Stop())
	restarted := r.secondNode()
	refused(t, api.Code_CLAIMED, restarted.tryClaim(key))
	assert.True(t, restarted.load(key).Claimed)
}

func TestLapsedHostSavesUntilItsClaimIsTakenAndThenHearsOfIt(t *testing.T) {
	r := newRig(t, shortLease)
	alice := r.player(having(0))
	r.until(func() bool { return !r.load(alice.key).Claimed })
	require.NoError(t, alice.save(having(1)), "a lapse alone loses nothing")

	rival := join(t, r.node)
	r.until(func() bool { return rival.tryClaim(alice.key) == nil })
	refused(t, api.Code_CLAIM_LOST, alice.save(having(2)))
	assert.EqualValues(t, 1, r.gold(alice.key))

	notices := r.pulse()
	require.Len(t, notices, 1)
	assert.Equal(t, []int64{int64(api.NoticeKind_LOST), alice.key, alice.epoch}, []int64{int64(notices[0].Kind), notices[0].Key, notices[0].Epoch})
	assert.Len(t, r.pulse(), 1, "news comes until it has been seen")
	assert.Empty(t, r.pulse(notices[0].Id))
}

func TestNodeEndsNoClaimBeforeAFullLeaseOfItsOwnContact(t *testing.T) {
	r := newRig(t, func(c *config.Config) { c.Hosts.Lease = time.Hour })
	alice := r.player(nil)
	r.exec(`UPDATE realm.hosts SET lapses_at = now() - interval '1 minute'`)
	rival := join(t, r.node)
	refused(t, api.Code_CLAIMED, rival.tryClaim(alice.key))

	must(r.hosts.EndHost(t.Context(), &api.EndHostRequest{Host: r.host}))(t)
	require.NoError(t, rival.tryClaim(alice.key), "a host that has ended needs no waiting for")
	refused(t, api.Code_HOST_ENDED, r.tryClaim(r.character(nil)))
	refused(t, api.Code_HOST_ENDED, errOf(r.hosts.Pulse(t.Context(), &api.PulseRequest{Host: r.host})))
}

func TestResentClaimLoadsAfreshUntilItIsLost(t *testing.T) {
	r := newRig(t)
	request := &api.ClaimRequest{Operation: op(), Host: r.host, Key: r.character(having(0))}
	alice := &owner{rig: r, key: request.Key, epoch: must(r.Claim(t.Context(), request))(t).Epoch}
	require.NoError(t, alice.save(having(7)))

	again := must(r.Claim(t.Context(), request))(t)
	assert.Equal(t, alice.epoch, again.Epoch)
	assert.EqualValues(t, 7, again.Snapshot.Data.Currencies["gold"])
	require.NoError(t, alice.logout(nil))
	refused(t, api.Code_CLAIM_LOST, errOf(r.Claim(t.Context(), request)))
}

func TestAccountHasOneCharacterOnline(t *testing.T) {
	r := newRig(t)
	hosts := []*rig{r, r.secondNode()}
	account := r.account()
	var keys []int64
	for _, name := range []string{"Ann", "Bea", "Cy", "Di", "Ed", "Flo"} {
		keys = append(keys, must(r.create(account, name))(t).Key)
	}
	assert.Equal(t, map[api.Code]int{won: 1, api.Code_ACCOUNT_ONLINE: 5}, race(t, 6, func(i int) error { return hosts[i%2].tryClaim(keys[i]) }))

	for _, host := range hosts {
		must(r.hosts.EndHost(t.Context(), &api.EndHostRequest{Host: host.host}))(t)
	}
	fresh := join(t, r.node)
	for _, key := range keys {
		require.NoError(t, fresh.claim(key).logout(nil), "neither a dead host nor a logout leaves the account blocked")
	}
}

func TestWorldKeyIsCreatedByItsFirstClaim(t *testing.T) {
	r := newRig(t)
	hosts := []*rig{r, r.secondNode()}
	claim := func(i int) error {
		return errOf(hosts[i%2].Claim(t.Context(), &api.ClaimRequest{Host: hosts[i%2].host, World: "weather"}))
	}
	assert.Equal(t, map[api.Code]int{won: 1, api.Code_CLAIMED: 7}, race(t, 8, claim))
	assert.Equal(t, "weather", r.load(api.WorldKey("weather")).GetWorld().Name)
}
