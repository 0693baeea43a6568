package admin_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/models/account"
)

func TestEndingAHostFreesItsPlayersAtOnceAndSparesItsNamesake(t *testing.T) {
	r := newRealm(t)
	save := r.claim()
	namesake := must(r.hosts.RegisterHost(r.ctx, &api.RegisterHostRequest{Name: "zone-7"}))(t).Host
	byID, byName := &adminapi.HostRequest{Host: strconv.FormatInt(r.host, 10)}, &adminapi.HostRequest{Host: "Zone-7"}
	takeHero := &api.ClaimRequest{Host: namesake, Key: r.hero}

	require.Equal(t, api.Code_FORBIDDEN, codeOf(r.EndHost(r.as(account.GameMaster), byID)))
	require.Equal(t, api.Code_INVALID, codeOf(r.EndHost(r.ctx, byName)), "two hosts have the name")
	require.Equal(t, api.Code_INVALID, codeOf(r.EndHost(r.ctx, &adminapi.HostRequest{Host: "zone\x00"})))
	require.Equal(t, api.Code_NOT_FOUND, codeOf(r.EndHost(r.ctx, &adminapi.HostRequest{Host: "zone"})))
	require.Equal(t, api.Code_CLAIMED, codeOf(r.game.Claim(r.ctx, takeHero)))

	require.Equal(t, r.host, must(r.EndHost(r.ctx, byID))(t).Id)
	entry := r.audit()[0]
	require.Equal(t, []string{"host.end", "zone-7", "done", byID.Host}, []string{entry.Action, entry.Target, entry.Outcome, entry.Details["host"]})
	require.Equal(t, api.Code_HOST_ENDED, codeOf(r.hosts.Pulse(r.ctx, &api.PulseRequest{Host: r.host})))
	must(r.game.Claim(r.ctx, takeHero))(t)
	require.Equal(t, api.Code_CLAIM_LOST, codeOf(r.game.Save(r.ctx, save)))

	require.Equal(t, api.Code_NOT_FOUND, codeOf(r.EndHost(r.ctx, byID)))
	require.Equal(t, namesake, must(r.EndHost(r.ctx, byName))(t).Id, "now only one has the name")
}
