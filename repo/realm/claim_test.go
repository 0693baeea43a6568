package realm_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

func TestRelogInTheBatchOfAResentClaimGetsTheGoldOfItsLogout(t *testing.T) {
	r := newRealm(t)
	claim := func() *api.Request {
		return &api.Request{Request: &api.Request_Claim{Claim: &api.ClaimRequest{Host: r.host, Key: r.keys[0]}}}
	}
	logout := func(gold int64) *api.Request {
		save := r.stamp(0, 0)
		save.Data = &api.Data{Currencies: map[string]int64{"gold": gold}}
		return &api.Request{Request: &api.Request_Release{Release: &api.ReleaseRequest{Save: save}}}
	}
	login := claim()
	r.epochs[0] = r.commit(logout(100), login)[1].Epoch

	relog := r.commit(login, logout(1), claim())[2]
	require.Equal(t, map[string]int64{"gold": 1}, relog.Snapshot.Data.Currencies)
}
