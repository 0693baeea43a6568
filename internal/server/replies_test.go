package server_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
)

// weighing returns the data of a character of so many MiB.
func weighing(mebibytes int) *api.Data {
	data := &api.Data{Components: map[string]*api.Component{}}
	for i := range mebibytes {
		data.Components[fmt.Sprint("map", i)] = &api.Component{Data: make([]byte, 1<<20)}
	}
	return data
}

// loadUnread asks for a key, and never reads the reply.
func (r *rig) loadUnread(key int64) (hangUp func()) {
	conn := must(net.Dial("tcp", r.node.Addr))(r.t)
	hangUp = func() { _ = conn.Close() }
	r.t.Cleanup(hangUp)
	request := must(http.NewRequestWithContext(r.t.Context(), http.MethodPost, "http://"+r.node.Addr+api.StateServiceLoadProcedure,
		strings.NewReader(string(must((&api.LoadRequest{Key: key}).MarshalVT())(r.t)))))(r.t)
	request.Header = http.Header{"Authorization": {"Bearer " + r.node.Key}, "Content-Type": {"application/proto"}}
	require.NoError(r.t, request.Write(conn))
	return hangUp
}

func TestClaimsThatDoNotFitTheReplyAreLaterAndNotMade(t *testing.T) {
	z := newRig(t).zone()
	var claims []*api.Request
	for range 3 {
		claims = append(claims, claiming(z.character(weighing(3))))
	}
	require.Equal(t, []string{"done", "done", "later"}, verdicts(z.sync(claims...).Answers))
	assert.EqualValues(t, 2, z.number(`SELECT count(*) FROM realm.keys WHERE host_id = ?`, z.host))
	assert.Len(t, z.sync(claims[2]).Answers[0].GetSnapshot().GetData().GetComponents(), 3)
}

func TestUnreadRepliesShareOneBudgetAndKeepNoOrdinaryPlayerOut(t *testing.T) {
	z := newRig(t).zone()
	heavy, alice := z.character(weighing(15)), z.character(having(1, z.item("sword", "", 1)))
	first := z.loadUnread(heavy)
	z.loadUnread(heavy)
	z.until(func() bool { return z.metric(`sets_total{kind="load"}`) == 2 })

	large := claiming(heavy)
	require.Equal(t, []string{"later", "later", "done"}, verdicts(z.sync(loading(heavy), large, claiming(alice)).Answers))
	require.Equal(t, []string{"later"}, verdicts(z.sync(large).Answers))
	first()
	assert.Len(t, z.finish(large)[0].Snapshot.Data.Components, 15)
}

func TestALargeClaimThatHasToWaitDoesNotUseUpItsOwnRoom(t *testing.T) {
	r := newRig(t, func(c *config.Config) { c.Characters.OneOnline = true })
	account := r.account()
	online := r.claim(must(r.create(account, "Online"))(t).Key)
	heavy := must(r.CreateCharacter(t.Context(), &api.CreateCharacterRequest{Account: account, Name: "Heavy", Data: weighing(5)}))(t).Key
	unlock := r.lock("realm.keys", online.key)
	claimed := meanwhile(r, r.Claim, &api.ClaimRequest{Host: r.host, Key: heavy})
	r.until(func() bool { return r.metric("backlog_retrying_sets") == 1 })
	unlock()
	refused(t, api.Code_ACCOUNT_ONLINE, errOf(claimed()))
}
