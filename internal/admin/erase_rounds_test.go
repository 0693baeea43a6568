package admin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

func TestErasingLeavesNoMarkInWhatIsKeptOfRounds(t *testing.T) {
	r := newRealm(t)
	account := must(r.AddAccount(r.ctx, &adminapi.AddAccountRequest{Account: &api.CreateAccountRequest{Username: "zqlogin"}}))(t).Id
	sword := &api.Item{Id: r.ids(), Definition: "sword", Count: 1, Properties: []byte("zqengraving")}
	key := must(r.game.CreateCharacter(r.ctx, &api.CreateCharacterRequest{Account: account, Name: "zqmain", Data: &api.Data{Items: []*api.Item{sword}}}))(t).Key
	newHost := func() func(*api.SyncRequest) *api.SyncResponse {
		host := must(r.hosts.RegisterHost(r.ctx, &api.RegisterHostRequest{Name: "zone", Rounds: true}))(t)
		return func(round *api.SyncRequest) *api.SyncResponse {
			round.Host, round.Cursor = host.Host, host.Cursor
			for i, request := range round.Requests {
				request.Ticket = uint64(i + 1)
			}
			reply := must(r.game.Sync(r.ctx, round))(t)
			host.Cursor = reply.Cursor
			return reply
		}
	}
	asking := func(payloads ...api.Payload) *api.SyncRequest {
		round := &api.SyncRequest{}
		for _, payload := range payloads {
			round.Requests = append(round.Requests, api.NewRequest(payload))
		}
		return round
	}
	first, second := newHost(), newHost()
	claim := &api.SaveRequest{Key: key, Epoch: first(asking(&api.ClaimRequest{Key: key})).Answers[0].Epoch}
	first(asking(
		&api.TransferRequest{Saves: []*api.SaveRequest{claim}, Moves: []*api.Move{give(sword.Id, key, key)}},
		&api.RenameCharacterRequest{Character: r.hero, Name: "zqmain"}, &api.ReleaseRequest{Save: claim}))
	diary := &api.SaveRequest{Key: key, Data: &api.Data{Components: map[string]*api.Component{"diary": {Json: `"zqdiary"`}}}}
	diary.Epoch = second(asking(&api.ClaimRequest{Key: key})).Answers[0].Epoch
	staged := &api.SyncRequest{Staged: true, Saves: []*api.SaveRequest{diary}}
	second(staged)
	require.Contains(t, marksIn(t, r.db), "realm.cursors")
	require.Contains(t, marksIn(t, r.db), "realm.staged_saves")

	must(r.EraseAccount(r.ctx, thePerson))(t)
	assert.Empty(t, marksIn(t, r.db))
	second(staged)
	assert.Empty(t, marksIn(t, r.db), "its host had not heard yet")
	unsaved := second(&api.SyncRequest{}).Unsaved
	require.Len(t, unsaved, 1)
	assert.Equal(t, api.Code_CLAIM_LOST, unsaved[0].Refusal.GetCode())
}
