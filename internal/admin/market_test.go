package admin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

func TestErasingABidderWhoAlsoSellsConservesGold(t *testing.T) {
	r := newRealm(t)
	victim, ids := r.stranger("Victim"), must(r.db.TakeIDs(r.ctx, 2))(t)
	heros, victims := ids, ids+1
	auction := func(lot, seller int64) *api.Move {
		return send(&api.SendParcel{Parcel: lot, Sender: seller, LeastBid: &api.Money{Currency: "gold", Amount: 1}})
	}
	bid := func(lot, by, amount int64) *api.Move {
		return &api.Move{Move: &api.Move_PlaceBid{PlaceBid: &api.PlaceBid{Parcel: lot, By: by, Bid: &api.Money{Currency: "gold", Amount: amount}}}}
	}
	r.transfer(mint(r.hero, "gold", 100, "a quest"), pay(7, r.hero, victim), auction(heros, r.hero), auction(victims, victim))
	r.transfer(bid(heros, victim, 7), bid(victims, r.hero, 20))

	must(r.EraseAccount(r.ctx, &adminapi.AccountRequest{Account: "owner-of-Victim"}))(t)
	assert.EqualValues(t, 73, r.number(`SELECT sum(amounts[1]) FROM realm.keys WHERE NOT bystander(id)`))
	assert.EqualValues(t, 27, r.number(`SELECT sum(amount) FROM realm.ledger WHERE target_id = 0`))
	assert.Equal(t, heros, r.number(`SELECT id FROM realm.parcels WHERE least_bid > 0 AND bidder_id = 0`))
	assert.Equal(t, victims, r.number(`SELECT id FROM realm.parcels WHERE sale_outcome = 'WON'`))
	r.verify()
}
