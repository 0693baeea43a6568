package rules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/rules"
)

// Records are kept for good, so a release that made others would apply old orders again.
func TestAnOrdersRecordNeverChanges(t *testing.T) {
	pay := &api.Move{Move: &api.Move_Pay{Pay: &api.Pay{From: 1, To: 2, Currency: "gems", Amount: 5}}}
	order := rules.OrderOf(&api.TransferRequest{Operation: api.NewOperation().String(), Order: "shop:1", Moves: []*api.Move{pay}})
	assert.Equal(t, "3309cf22-4132-de3c-68d1-2fedce1486aa", order.ID.String())
	assert.Equal(t, int64(-1410676350763375002), order.Fingerprint)
}

func TestThePutsRevisionIsNoPartOfAnOrder(t *testing.T) {
	putting := func(revision int64) *api.TransferRequest {
		put := &api.PutComponent{Key: 1, Name: "unlocks", Revision: revision, Component: &api.Component{Revision: revision}}
		return &api.TransferRequest{Order: "a", Moves: []*api.Move{{Move: &api.Move_PutComponent{PutComponent: put}}}}
	}
	assert.Equal(t, rules.OrderOf(putting(1)), rules.OrderOf(putting(2)))
}

func TestANewItemsIDIsNoPartOfAnOrderEvenWhereItNamesASlot(t *testing.T) {
	collecting := func(item int64) *api.TransferRequest {
		return &api.TransferRequest{Order: "a", Moves: []*api.Move{
			{Move: &api.Move_Mint{Mint: &api.Mint{To: 1, What: &api.Mint_Item{Item: &api.Item{Id: item}}}}},
			{Move: &api.Move_CollectParcel{CollectParcel: &api.CollectParcel{Slots: map[int64]string{item: "hand"}}}},
		}}
	}
	assert.Equal(t, rules.OrderOf(collecting(100)), rules.OrderOf(collecting(200)))
}
