package server_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo/recovery"
)

// sensibleRequests are in JSON, with a letter after $ for each id.
const sensibleRequests = `
{"save":{"key":$A,"data":{"currencies":{"gold":5},"items":[{"id":$N,"parent":$I,"slot":"a","definition":"ore","count":2,"placement":{"x":1}}]},"removed":{"items":[$M]}}}
{"save":{"key":$A,"data":{"components":{"c":{"version":1,"json":"1"}},"state":{"progress":{"level":1,"xp":1},"stats":{"values":{"a":1}},"navigation":{"waypoint":{"zone":"a","x":1}}}}}}
{"save":{"key":$A,"data":{"state":{"pets":{"a":{"level":1}},"skillGroups":{"a":{"xp":1,"skills":["a"]}},"abilityBars":{"a":{"abilities":["a"]}},"unlocks":{"a":{"bits":"AA=="}}}},"removed":{"pets":["b"],"components":["c"]}}}
{"save":{"key":$A,"data":{"indexEntries":{"a":{"text":"a","score":1}}},"removed":{"indexEntries":["b"]}}}
{"transfer":{"moves":[{"putIndexEntry":{"key":$B,"name":"a","entry":{"text":"a","score":1}}}]}}
{"dropIndex":{"index":"b"}}
{"load":{"key":$A}}
{"claim":{"key":$A}}
{"claim":{"world":"a"}}
{"release":{"save":{"key":$B},"reserveFor":1,"reserveTime":"0.001s"}}
{"transfer":{"saves":[{"key":$A}],"moves":[{"item":{"item":$I,"from":$A,"count":1,"to":{"key":$B,"parent":$J,"slot":"a"}}}]}}
{"transfer":{"saves":[{"key":$A}],"moves":[{"swap":{"item":$I,"from":$A,"otherItem":$J,"otherFrom":$B}}]}}
{"transfer":{"moves":[{"split":{"item":$S,"from":$B,"count":1,"newItem":$M,"to":{"key":$G}}},{"merge":{"item":$M,"from":$G,"count":1,"into":$S,"to":$B}}]}}
{"transfer":{"moves":[{"mint":{"to":$B,"reason":"a","money":{"currency":"gold","amount":3}}},{"pay":{"from":$B,"to":$U,"currency":"gold","amount":2}},{"burn":{"from":$U,"reason":"a","money":{"currency":"gold","amount":1}}}]}}
{"transfer":{"moves":[{"mint":{"to":$B,"reason":"a","item":{"id":$M,"parent":$J,"definition":"ore","count":2}}},{"burn":{"from":$B,"reason":"a","item":$M,"count":1}}]}}
{"transfer":{"moves":[{"mint":{"to":$U,"reason":"a","entitlement":"a"}},{"putComponent":{"key":$U,"name":"a","component":{"data":"AA=="}}},{"burn":{"from":$U,"reason":"a","entitlement":"a"}}]}}
{"transfer":{"moves":[{"sendParcel":{"parcel":$P,"sender":$B,"recipient":$C,"message":"a","price":{"currency":"gold","amount":1},"expiresIn":"100s"}},{"item":{"item":$J,"from":$B,"to":{"key":$P}}}]}}
{"transfer":{"moves":[{"collectParcel":{"parcel":$P,"by":$C,"slots":{"$J":"a"},"price":{"currency":"gold","amount":1}}}]}}
{"transfer":{"moves":[{"returnParcel":{"parcel":$P,"by":$B}},{"collectParcel":{"parcel":$P,"by":$B}}]}}
{"transfer":{"moves":[{"sendParcel":{"parcel":$P,"sender":$B,"recipient":$C,"offer":true}},{"sendParcel":{"parcel":$Q,"sender":$C,"recipient":$B,"offer":true}},{"swapParcels":{"parcel":$P,"otherParcel":$Q}}]}}
{"createCharacter":{"account":$U,"name":"Zed","data":{"items":[{"id":$N,"definition":"a","count":1},{"parent":$N,"definition":"a","count":1}]}}}
{"renameCharacter":{"character":$B,"name":"Yan"}}
{"deleteCharacter":{"character":$C}}
{"listCharacters":{"account":$U}}
{"createGuild":{"name":"Others","founder":$C,"rank":"a"}}
{"joinGuild":{"guild":$G,"character":$B,"rank":"a"}}
{"setRank":{"guild":$G,"character":$A,"rank":"b"}}
{"leaveGuild":{"guild":$G,"character":$B}}
{"disbandGuild":{"guild":$G,"heir":$A}}
{"createPlot":{"address":"b","owner":$G}}
{"givePlot":{"plot":$L,"from":$B,"to":$G}}
{"deletePlot":{"plot":$L}}
{"listPlots":{"owner":$B,"after":1,"limit":1}}
{"listParcels":{"recipient":$C,"label":"a","after":1,"limit":1}}`

// A request that validation lets through and PostgreSQL rejects would never be done.
func FuzzEveryRequestIsAnsweredAndLeavesTheWorldSound(f *testing.F) {
	fuzzNode(f, func(t *testing.T, r *rig, dice *rand.Rand) {
		z := r.zone()
		ids, sensible := z.furnish()
		for range 10 {
			var work []*api.Request
			for range 5 {
				request := sensible[dice.IntN(len(sensible))].CloneVT()
				mutator{dice, ids}.mutate(request.ProtoReflect())
				work = append(work, r.stampAfresh(request))
			}
			reply, err := z.try(z.round(work...))
			require.NoError(t, err, "%v", work)
			_, err = proto.Marshal(reply)
			require.NoError(t, err, "the reply to %v", work)
			require.NotContains(t, verdicts(reply.Answers), "BUSY", "%v", work)
			require.Zero(t, r.metric("backlog_retrying_sets"), "%v", work)
		}
	})
}

// fuzzNode runs a round for each seed, all on one node, and verifies the world after each.
func fuzzNode(f *testing.F, round func(*testing.T, *rig, *rand.Rand)) {
	for seed := range uint64(8) {
		f.Add(seed)
	}
	node := servertest.Start(f)
	f.Fuzz(func(t *testing.T, seed uint64) {
		round(t, join(t, node), rand.New(rand.NewPCG(seed, 0)))
		require.Empty(t, must(recovery.Verify(t.Context(), node.DB))(t))
	})
}

// furnish makes what sensibleRequests speak of.
func (z *zone) furnish() (ids []int64, requests []*api.Request) {
	r := z.rig
	bag, chest, stack := r.item("bag", "back", 1), r.item("chest", "", 1), r.item("ore", "", 9)
	a, b := z.newPlayer(having(9, bag)).key, r.character(having(9, chest, stack))
	guild := must(r.CreateGuild(r.t.Context(), &api.CreateGuildRequest{Name: fmt.Sprint("Guild", r.id()), Founder: a}))(r.t).Key
	plot := must(r.CreatePlot(r.t.Context(), &api.CreatePlotRequest{Address: fmt.Sprint(r.id()), Owner: b}))(r.t).Key
	ids = []int64{a, b, r.character(having(9)), guild, plot, r.account(), bag.Id, chest.Id, stack.Id, r.id(), r.id(), r.id(), r.id()}
	text := strings.TrimSpace(sensibleRequests)
	for i, letter := range "ABCGLUIJSMNPQ" {
		text = strings.ReplaceAll(text, "$"+string(letter), fmt.Sprint(ids[i]))
	}
	for line := range strings.Lines(text) {
		request := &api.Request{}
		require.NoError(r.t, protojson.Unmarshal([]byte(line), request))
		requests = append(requests, request)
	}
	return ids, requests
}

// stampAfresh gets a request past the checks of its claim, to the rules behind them.
func (r *rig) stampAfresh(request *api.Request) *api.Request {
	request.Ticket = 0
	for _, save := range request.Saves() {
		if save != nil {
			save.Version, save.Base, save.Epoch = 0, 0, r.number(`SELECT epoch FROM realm.keys WHERE id = ?`, save.Key)
		}
	}
	return request
}
