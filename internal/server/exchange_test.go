package server_test

import (
	"errors"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

// A stream numbers its requests, and keeps answers until they are asked for.
type stream struct {
	api.StateServiceExchangeClientStream
	t       *testing.T
	ticket  uint64
	answers map[uint64]*api.Answer
}

func (r *rig) stream() *stream {
	exchange := must(r.Exchange(r.t.Context()))(r.t)
	return &stream{StateServiceExchangeClientStream: exchange, t: r.t, answers: map[uint64]*api.Answer{}}
}

// post sends requests in one message. One that has a ticket keeps it.
func (s *stream) post(requests ...*api.Request) []*api.Request {
	s.t.Helper()
	for _, request := range requests {
		if request.Ticket == 0 {
			s.ticket++
			request.Ticket = s.ticket
		}
	}
	require.NoError(s.t, s.Send(&api.Requests{Requests: requests}))
	return requests
}

func (s *stream) await(request *api.Request) *api.Answer {
	s.t.Helper()
	for s.answers[request.Ticket] == nil {
		for _, answer := range must(s.Receive())(s.t).Answers {
			s.answers[answer.Ticket] = answer
		}
	}
	defer delete(s.answers, request.Ticket)
	return s.answers[request.Ticket]
}

func (s *stream) committed(requests ...*api.Request) {
	s.t.Helper()
	for _, request := range requests {
		answer := s.await(request)
		require.False(s.t, answer.Full)
		require.NoError(s.t, answer.Refusal.Err())
	}
}

// sync returns once the server has taken in all that was posted.
func (s *stream) sync() { s.await(s.post(&api.Request{})[0]) }

func saving(save *api.SaveRequest) *api.Request {
	return &api.Request{Request: &api.Request_Save{Save: save}}
}

func loading(key int64) *api.Request {
	return &api.Request{Request: &api.Request_Load{Load: &api.LoadRequest{Key: key}}}
}

func moving(moves ...*api.Move) *api.Request {
	return &api.Request{Request: &api.Request_Transfer{Transfer: &api.TransferRequest{Operation: op(), Moves: moves}}}
}

func TestLoadWaitsBehindSaveAndOtherKeysDoNot(t *testing.T) {
	r := newRig(t)
	alice, bob, s := r.player(having(0)), r.player(having(0)), r.stream()
	unlock := r.lock("realm.keys", alice.key)
	sent := s.post(saving(alice.stamp(having(1))), loading(alice.key), loading(alice.key), saving(bob.stamp(having(2))))
	s.committed(sent[3])
	s.post(&api.Request{Ticket: sent[2].Ticket, Request: &api.Request_Cancel{Cancel: true}})
	s.sync()
	assert.Empty(t, s.answers)

	unlock()
	s.committed(sent[0])
	assert.EqualValues(t, 1, s.await(sent[1]).Snapshot.Data.Currencies["gold"])
	require.NoError(t, s.CloseSend())
	assert.True(t, errors.Is(errOf(s.Receive()), io.EOF), "the cancelled load has no answer")
	assert.Empty(t, s.answers)
}

func TestOneSetsRefusalBadRowOrLockFailsNoOther(t *testing.T) {
	r := newRig(t)
	sword := r.item("sword", "", 1)
	poisoned, blocked, careless, fine := r.player(nil), r.player(having(0, sword)), r.player(nil), r.player(nil)
	r.exec(`ALTER TABLE realm.characters ADD CONSTRAINT poison CHECK (xp <> 666)`)
	unlock, s := r.lock("realm.items", sword.Id), r.stream()

	sent := s.post(
		saving(poisoned.stamp(&api.Data{State: &api.State{Progress: &api.Progress{Xp: 666}}})),
		saving(blocked.stamp(having(1, sword))),
		saving(careless.stamp(having(1, sword))),
		saving(careless.stamp(&api.Data{Items: []*api.Item{r.item("bad\xff", "", 1)}})),
		saving(fine.stamp(having(1))),
	)
	s.committed(sent[4])
	assert.Equal(t, api.Code_NOT_YOURS, s.await(sent[2]).Refusal.GetCode())
	assert.Equal(t, "data.items[0].definition", s.await(sent[3]).Refusal.GetField())

	unlock()
	s.committed(sent[1])
	r.exec(`ALTER TABLE realm.characters DROP CONSTRAINT poison`)
	s.committed(sent[0])
}

func TestTransferBehindAStuckKeyIsBusyForGoodAndFreesTheBank(t *testing.T) {
	r := newRig(t)
	stuck, free := r.character(having(1)), r.character(having(1))
	bank, s := r.guild(free), r.stream()
	unlock := r.lock("realm.keys", stuck)
	sent := s.post(moving(pay(stuck, bank, 1)), moving(pay(free, bank, 1)))
	s.committed(sent[1])
	assert.Equal(t, stuck, refused(t, api.Code_BUSY, s.await(sent[0]).Refusal.Err()).Key)

	unlock()
	refused(t, api.Code_BUSY, errOf(r.secondNode().Transfer(t.Context(), sent[0].GetTransfer())))
	assert.EqualValues(t, 1, r.gold(bank))
}

func TestFullKeyLosesNothingAndKeepsItsOrder(t *testing.T) {
	r := newRig(t)
	world := must(r.Claim(t.Context(), &api.ClaimRequest{Host: r.host, World: "big"}))(t)
	big, bob, s := &owner{rig: r, key: world.Key, epoch: world.Epoch}, r.player(nil), r.stream()
	unlock := r.lock("realm.keys", big.key)
	var sent []*api.Request
	for i := range 34 { // a load between each two keeps them from merging
		blob := &api.Component{Version: uint32(i), Data: make([]byte, api.MaxComponentSize)}
		sent = append(sent, s.post(saving(big.stamp(&api.Data{Components: map[string]*api.Component{"map": blob}})))...)
		s.post(&api.Request{Request: &api.Request_ListPlots{ListPlots: &api.ListPlotsRequest{Owner: big.key}}})
	}
	small := s.post(saving(big.stamp(having(1))))[0]
	assert.True(t, s.await(small).Full, "it would fit, but must not overtake")
	s.committed(s.post(saving(bob.stamp(having(1))))...)

	unlock()
	for _, request := range sent {
		if s.await(request).Full {
			s.committed(s.post(request)...)
		}
	}
	s.committed(s.post(small)...)
	assert.EqualValues(t, 33, r.load(big.key).Data.Components["map"].Version)
}
