package server_test

import (
	"context"
	"testing"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

func transfer(moves ...*api.Move) *api.TransferRequest {
	return &api.TransferRequest{Operation: op(), Moves: moves}
}

func TestLoadWaitsBehindSaveAndOtherKeysDoNot(t *testing.T) {
	r := newRig(t)
	alice, bob := r.player(having(0)), r.player(having(0))
	unlock := r.lock("realm.keys", alice.key)
	saved := meanwhile(r, r.Save, alice.stamp(having(1)))
	r.queued(1)
	loaded := meanwhile(r, r.Load, &api.LoadRequest{Key: alice.key})
	impatient, giveUp := context.WithCancel(t.Context())
	go r.Load(impatient, &api.LoadRequest{Key: alice.key}) //nolint:errcheck // its caller hangs up
	r.queued(3)
	require.NoError(t, bob.save(having(2)))
	giveUp()
	r.queued(2)

	unlock()
	must(saved())(t)
	assert.EqualValues(t, 1, must(loaded())(t).Snapshot.Data.Currencies["gold"])
}

func TestOneSetsRefusalBadRowOrLockFailsNoOther(t *testing.T) {
	r := newRig(t)
	sword := r.item("sword", "", 1)
	poisoned, blocked, careless, fine := r.player(nil), r.player(having(0, sword)), r.player(nil), r.player(nil)
	r.exec(`ALTER TABLE realm.characters ADD CONSTRAINT poison CHECK (xp <> 666)`)
	unlock := r.lock("realm.items", sword.Id)

	badRow := meanwhile(r, r.Save, poisoned.stamp(&api.Data{State: &api.State{Progress: &api.Progress{Xp: 666}}}))
	sword.Durability++ // or its row would not be written
	locked := meanwhile(r, r.Save, blocked.stamp(having(1, sword)))
	r.queued(2)
	require.NoError(t, fine.save(having(1)))
	refused(t, api.Code_NOT_YOURS, careless.save(having(1, sword)))
	badText := careless.save(&api.Data{Items: []*api.Item{r.item("bad\xff", "", 1)}})
	assert.Equal(t, "data.items[0].definition", refused(t, api.Code_INVALID, badText).Field)

	unlock()
	must(locked())(t)
	r.exec(`ALTER TABLE realm.characters DROP CONSTRAINT poison`)
	must(badRow())(t)
}

func TestTransferBehindAStuckKeyIsBusyForGoodAndFreesTheBank(t *testing.T) {
	r := newRig(t)
	stuck, free := r.character(having(1)), r.character(having(1))
	bank := r.guild(free)
	unlock := r.lock("realm.keys", stuck)
	deposit := transfer(pay(stuck, bank, 1))
	deposited := meanwhile(r, r.Transfer, deposit)
	r.queued(1)
	require.NoError(t, r.move(pay(free, bank, 1)))
	assert.Equal(t, stuck, refused(t, api.Code_BUSY, errOf(deposited())).Key)

	unlock()
	refused(t, api.Code_BUSY, errOf(r.secondNode().Transfer(t.Context(), deposit)))
	assert.EqualValues(t, 1, r.gold(bank))
}

func TestAFullKeyTurnsSavesAwayAndHoldsUpNoOther(t *testing.T) {
	r := newRig(t)
	big, bob := r.player(nil), r.player(nil)
	unlock := r.lock("realm.keys", big.key)
	save := func() *api.SaveRequest {
		data := &api.Data{Components: map[string]*api.Component{}}
		for _, name := range "abcdefghijkl" {
			data.Components[string(name)] = &api.Component{Version: uint32(big.version + 1), Data: make([]byte, api.MaxComponentSize)}
		}
		return big.stamp(data)
	}
	for i := range 2 { // a load behind each keeps them from merging
		meanwhile(r, r.Save, save())
		r.queued(2*i + 1)
		meanwhile(r, r.Load, &api.LoadRequest{Key: big.key})
		r.queued(2*i + 2)
	}
	last := save()
	assert.Equal(t, connect.CodeResourceExhausted, connect.CodeOf(big.send(last)))
	require.NoError(t, bob.save(having(1)))

	unlock()
	r.queued(0)
	require.NoError(t, big.send(last))
	assert.EqualValues(t, 3, r.load(big.key).Data.Components["a"].Version)
}
