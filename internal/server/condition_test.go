package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

func TestAResendGetsTheComponentsThatNoReceiptHolds(t *testing.T) {
	r := newRig(t)
	unlock := &api.Component{Json: `"griffin"`}
	put := func(key int64) *api.Move {
		return &api.Move{Move: &api.Move_PutComponent{PutComponent: &api.PutComponent{Key: key, Name: "mount", Component: unlock, Revision: api.Absent}}}
	}
	alice, z := r.player(nil), r.zone()
	call := &api.TransferRequest{Operation: op(), Saves: []*api.SaveRequest{alice.stamp(nil)}, Moves: []*api.Move{put(alice.key)}}
	bob := z.newPlayer(nil)
	round := z.round(bob.moving(put(bob.key)))
	for range 2 {
		for _, answer := range []*api.Answer{must(r.Transfer(t.Context(), call))(t), must(z.try(round))(t).Answers[0]} {
			require.Len(t, answer.Effects, 1, "%v", answer)
			assert.True(t, unlock.EqualVT(answer.Effects[0].Components["mount"]), "%v", answer)
		}
	}
	assert.Zero(t, r.number(`SELECT count(*) FROM (SELECT answer FROM realm.receipts UNION ALL SELECT reply FROM realm.cursors) AS stored
		WHERE position('griffin' IN answer) > 0`))
}

func TestNodesThatRaceToMakeAVaultAllPayIntoIt(t *testing.T) {
	r := newRig(t)
	nodes := []*rig{r, r.secondNode()}
	for range 10 {
		vault := api.VaultKey(r.account())
		var answers []func() (*api.Answer, error)
		for _, node := range nodes {
			answers = append(answers, meanwhile(node, node.Transfer, &api.TransferRequest{Operation: op(), Moves: []*api.Move{mint(vault, 1)}}))
		}
		for _, answer := range answers {
			must(answer())(t)
		}
		assert.EqualValues(t, 2, r.gold(vault))
	}
}
