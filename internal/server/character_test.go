package server_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo/realm"
)

func (r *rig) create(account int64, name string) (*api.Answer, error) {
	return r.CreateCharacter(r.t.Context(), &api.CreateCharacterRequest{Account: account, Name: name})
}

func (r *rig) rename(character int64, name string) error {
	return errOf(r.RenameCharacter(r.t.Context(), &api.RenameCharacterRequest{Character: character, Name: name}))
}

func (r *rig) delete(character int64) error {
	return errOf(r.DeleteCharacter(r.t.Context(), &api.DeleteCharacterRequest{Character: character}))
}

func TestRacingCreatesAndRenamesGiveANameToOne(t *testing.T) {
	r := newRig(t)
	hosts := []*rig{r, r.secondNode()}
	spellings := []string{"Éowyn", "éOWYN", "E\u0301owyn", "Éｏwyn"}
	var subjects []int64
	for range 10 {
		subjects = append(subjects, r.account(), r.character(nil))
	}
	assert.Equal(t, map[api.Code]int{won: 1, api.Code_NAME_TAKEN: 19}, race(t, 20, func(i int) error {
		host, name := hosts[i/2%2], spellings[i%len(spellings)]
		if i%2 == 0 {
			return errOf(host.create(subjects[i], name))
		}
		return host.rename(subjects[i], name)
	}))
}

func TestSlotCapHoldsUnderRaces(t *testing.T) {
	r := newRig(t)
	hosts, account := []*rig{r, r.secondNode()}, r.account()
	assert.Equal(t, map[api.Code]int{won: 8, api.Code_NO_FREE_SLOT: 22}, race(t, 30, func(i int) error {
		return errOf(hosts[i%2].create(account, fmt.Sprint("Alt", i)))
	}))
}

func TestDeletingFreesTheNameAndTheSlot(t *testing.T) {
	r := newRig(t)
	account := r.account()
	var keys []int64
	for i := range 8 {
		keys = append(keys, must(r.create(account, fmt.Sprint("Alt", i)))(t).Key)
	}
	online := r.claim(keys[3])
	require.NoError(t, r.rename(online.key, "ALT3"), "a change of case is no collision")
	refused(t, api.Code_CLAIMED, r.delete(online.key))
	require.NoError(t, online.logout(&api.Data{State: &api.State{Progress: &api.Progress{Level: 9}}}))
	listed := must(r.ListCharacters(t.Context(), &api.ListCharactersRequest{Account: account}))(t).List
	assert.Equal(t, "ALT3", listed[3].GetCharacter().Name)
	assert.EqualValues(t, 9, listed[3].Data.State.Progress.Level)

	require.NoError(t, r.delete(online.key))
	refused(t, api.Code_NOT_FOUND, errOf(r.Load(t.Context(), &api.LoadRequest{Key: online.key})))
	refused(t, api.Code_NOT_FOUND, r.tryClaim(online.key))
	require.NoError(t, errOf(r.create(account, "alt3")))
	assert.Len(t, must(r.ListCharacters(t.Context(), &api.ListCharactersRequest{Account: account}))(t).List, 8)
}

func TestRefusedCreateLeavesNothing(t *testing.T) {
	r := newRig(t)
	refused(t, api.Code_NOT_FOUND, errOf(r.create(12345, "Nobody")))
	account := r.account()
	refused(t, api.Code_INVALID, errOf(r.create(account, "P\u0430ladin")))
	refused(t, api.Code_SLOT_TAKEN, errOf(r.CreateCharacter(t.Context(), &api.CreateCharacterRequest{
		Account: account, Name: "Alice", Data: having(1, r.item("helm", "head", 1), r.item("hat", "head", 1)),
	})))
	assert.Zero(t, r.number(`SELECT count(*) FROM (SELECT id FROM realm.keys UNION ALL SELECT id FROM realm.items) AS t WHERE NOT bystander(id)`))
}

func TestResendGetsTheFirstAnswerUntilItsReceiptIsPruned(t *testing.T) {
	r := newRig(t)
	first := &api.CreateCharacterRequest{Operation: op(), Account: r.account(), Name: "Alice"}
	second := &api.CreateCharacterRequest{Operation: op(), Account: first.Account, Name: "alice"}
	key := must(r.CreateCharacter(t.Context(), first))(t).Key
	refused(t, api.Code_NAME_TAKEN, errOf(r.CreateCharacter(t.Context(), second)))
	require.NoError(t, r.delete(key))

	assert.Equal(t, key, must(r.CreateCharacter(t.Context(), first))(t).Key)
	refused(t, api.Code_NAME_TAKEN, errOf(r.CreateCharacter(t.Context(), second)))
	first.Name = "Other"
	refused(t, api.Code_OPERATION_REUSED, errOf(r.CreateCharacter(t.Context(), first)))

	store := realm.NewForCommand(r.node.DB, r.node.Config)
	assert.Zero(t, must(store.PruneReceipts(t.Context(), time.Hour, 10))(t))
	assert.Equal(t, 4, must(store.PruneReceipts(t.Context(), -time.Second, 10))(t), "the account, two creates and the delete")
	refused(t, api.Code_EXPIRED, errOf(r.CreateCharacter(t.Context(), second)))
}
