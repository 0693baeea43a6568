package server_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

func (r *rig) guild(founder int64) int64 {
	r.t.Helper()
	return must(r.CreateGuild(r.t.Context(), &api.CreateGuildRequest{Name: fmt.Sprint("Guild ", r.id()), Founder: founder, Rank: "leader"}))(r.t).Key
}

func (r *rig) joinGuild(guild, character int64) error {
	return errOf(r.JoinGuild(r.t.Context(), &api.JoinGuildRequest{Guild: guild, Character: character, Rank: "recruit"}))
}

func (r *rig) leaveGuild(guild, character int64) error {
	return errOf(r.LeaveGuild(r.t.Context(), &api.LeaveGuildRequest{Guild: guild, Character: character}))
}

func (r *rig) plot(owner int64) int64 {
	r.t.Helper()
	return must(r.CreatePlot(r.t.Context(), &api.CreatePlotRequest{Address: fmt.Sprint("ward/", r.id()), Owner: owner}))(r.t).Key
}

func TestGuildNamesAndMembershipHoldUnderRaces(t *testing.T) {
	r := newRig(t)
	hosts := []*rig{r, r.secondNode()}
	var people, guilds []int64
	for range 6 {
		people, guilds = append(people, r.character(nil)), append(guilds, r.guild(r.character(nil)))
	}
	assert.Equal(t, map[api.Code]int{won: 1, api.Code_IN_A_GUILD: 5}, race(t, 6, func(i int) error { return hosts[i%2].joinGuild(guilds[i], people[0]) }))
	assert.Equal(t, map[api.Code]int{won: 1, api.Code_NAME_TAKEN: 4}, race(t, 5, func(i int) error {
		return errOf(hosts[i%2].CreateGuild(t.Context(), &api.CreateGuildRequest{Name: []string{"Dawn", "DAWN"}[i%2], Founder: people[i+1]}))
	}))

	guild := r.load(people[0]).GetCharacter().Guild
	must(r.SetRank(t.Context(), &api.SetRankRequest{Guild: guild, Character: people[0], Rank: "officer"}))(t)
	var members []int64
	for member := range r.load(guild).GetGuild().Members {
		members = append(members, member)
	}
	assert.Equal(t, "officer", r.load(people[0]).GetCharacter().GuildRank)
	refused(t, api.Code_NOT_A_MEMBER, r.leaveGuild(guild, people[1]))
	assert.Equal(t, map[api.Code]int{won: 1, api.Code_LAST_MEMBER: 1}, race(t, 2, func(i int) error {
		if i == 0 {
			return hosts[1].delete(members[0])
		}
		return r.leaveGuild(guild, members[1])
	}))
}

func TestDisbandingLosesNothingThatRacesIt(t *testing.T) {
	r := newRig(t)
	other := r.secondNode()
	heir := r.character(nil)
	guild := r.guild(heir)
	plot := r.plot(guild)
	var donors []int64
	var gifts []*api.Item
	for i := range 10 {
		gifts = append(gifts, r.item("gift", "", 1))
		donors = append(donors, r.character(having(1, gifts[i])))
	}
	require.NoError(t, r.move(mint(guild, 1)))
	codes := race(t, 11, func(i int) error {
		if i == 10 {
			return errOf(r.DisbandGuild(t.Context(), &api.DisbandGuildRequest{Guild: guild, Heir: heir}))
		}
		return other.move(give(gifts[i], donors[i], guild, fmt.Sprint(i)), pay(donors[i], guild, 1))
	})
	assert.Equal(t, 11, codes[won]+codes[api.Code_NOT_FOUND])

	require.NoError(t, r.move(collect(r.mailbox(heir)[0].Key, heir, nil)))
	assert.Len(t, r.items(heir), codes[won]-1)
	assert.EqualValues(t, codes[won], r.gold(heir))
	assert.EqualValues(t, 10, r.number(`SELECT count(*) FROM realm.items WHERE NOT bystander(id)`))
	assert.Equal(t, heir, r.load(plot).GetPlot().Owner)
	assert.Zero(t, r.load(heir).GetCharacter().Guild)
}

func TestPlotIsClaimedAndSavedLikeACharacterAndStrandsNoDecor(t *testing.T) {
	r := newRig(t)
	chair := r.item("chair", "", 1)
	alice, bob := r.character(having(0, chair)), r.character(nil)
	plot := r.claim(r.plot(alice))
	refused(t, api.Code_NAME_TAKEN, errOf(r.CreatePlot(t.Context(), &api.CreatePlotRequest{Address: r.load(plot.key).GetPlot().Address, Owner: bob})))

	placing := give(chair, alice, plot.key, "")
	placing.GetItem().To.Placement = &api.Placement{X: 1.5, Scale: 1}
	chair = must(r.trade([]*owner{plot}, placing))(t).Effects[0].Items[0]
	chair.Placement.Yaw = 90
	require.NoError(t, plot.save(having(0, chair)))
	assert.True(t, (&api.Placement{X: 1.5, Yaw: 90, Scale: 1}).EqualVT(r.items(plot.key)[chair.Id].Placement))
	refused(t, api.Code_INVALID, plot.save(&api.Data{State: &api.State{Progress: &api.Progress{}}}))

	assert.Equal(t, plot.key, refused(t, api.Code_STILL_OWNS, r.delete(alice)).Key)
	refused(t, api.Code_NOT_YOURS, errOf(r.GivePlot(t.Context(), &api.GivePlotRequest{Plot: plot.key, From: bob, To: bob})))
	must(r.GivePlot(t.Context(), &api.GivePlotRequest{Plot: plot.key, From: alice, To: bob}))(t)
	require.NoError(t, r.delete(alice))
	assert.Equal(t, plot.key, must(r.ListPlots(t.Context(), &api.ListPlotsRequest{Owner: bob}))(t).List[0].Key)

	refused(t, api.Code_CLAIMED, errOf(r.DeletePlot(t.Context(), &api.DeletePlotRequest{Plot: plot.key})))
	require.NoError(t, plot.logout(nil))
	must(r.DeletePlot(t.Context(), &api.DeletePlotRequest{Plot: plot.key}))(t)
	assert.Equal(t, chair.Id, r.mailbox(bob)[0].Data.Items[0].Id)
	assert.Len(t, must(r.ListPlots(t.Context(), &api.ListPlotsRequest{}))(t).List, 2, "the bystanders'")
}
