package server_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
)

// post sends a new item in a parcel, and returns the parcel.
func (r *rig) post(send *api.SendParcel) int64 {
	r.t.Helper()
	send.Parcel = r.id()
	require.NoError(r.t, r.move(
		&api.Move{Move: &api.Move_SendParcel{SendParcel: send}},
		&api.Move{Move: &api.Move_Mint{Mint: &api.Mint{To: send.Parcel, Reason: "test", What: &api.Mint_Item{Item: r.item(send.Label+" gift", "", 1)}}}},
	))
	return send.Parcel
}

func (r *rig) mailbox(character int64) []*api.Snapshot {
	r.t.Helper()
	return must(r.ListParcels(r.t.Context(), &api.ListParcelsRequest{Recipient: character}))(r.t).List
}

func collect(parcel, by int64, price *api.Money) *api.Move {
	return &api.Move{Move: &api.Move_CollectParcel{CollectParcel: &api.CollectParcel{Parcel: parcel, By: by, Price: price}}}
}

func sendBack(parcel, by int64) *api.Move {
	return &api.Move{Move: &api.Move_ReturnParcel{ReturnParcel: &api.ReturnParcel{Parcel: parcel, By: by}}}
}

func TestRecipientsHostHearsOfAParcelWhichIsSealed(t *testing.T) {
	r := newRig(t)
	alice, bob := r.character(having(1)), r.secondNode().player(nil)
	parcel := r.post(&api.SendParcel{Sender: alice, Recipient: bob.key, Message: "for you 🎁"})

	notices := bob.pulse()
	require.Len(t, notices, 1)
	assert.Equal(t, []int64{int64(api.NoticeKind_PARCEL_WAITING), parcel}, []int64{int64(notices[0].Kind), notices[0].Parcel})
	assert.True(t, r.load(bob.key).GetCharacter().ParcelsWaiting)
	assert.Equal(t, "for you 🎁", r.mailbox(bob.key)[0].GetParcel().Message)

	gift := r.mailbox(bob.key)[0].Data.Items[0]
	refused(t, api.Code_PARCEL_SEALED, r.move(give(gift, parcel, alice, "")))
	refused(t, api.Code_PARCEL_SEALED, r.move(pay(alice, parcel, 1)))
	refused(t, api.Code_NOT_YOURS, r.move(collect(parcel, alice, nil)))
	refused(t, api.Code_CLAIMED, r.move(collect(parcel, bob.key, nil)))

	move := collect(parcel, bob.key, nil)
	move.GetCollectParcel().Slots = map[int64]string{gift.Id: "hand"}
	assert.Equal(t, "hand", must(bob.trade([]*owner{bob}, move))(t).Effects[0].Items[0].Slot)
	assert.Empty(t, r.mailbox(bob.key))
}

func TestListingIsBoughtOnceAndTheSellerIsPaid(t *testing.T) {
	r := newRig(t)
	hosts, seller := []*rig{r, r.secondNode()}, r.character(nil)
	parcel := r.post(&api.SendParcel{Sender: seller, Label: "auction", Price: gold(30)})
	var buyers []int64
	for range 10 {
		buyers = append(buyers, r.character(having(50)))
	}
	assert.Len(t, must(r.ListParcels(t.Context(), &api.ListParcelsRequest{Label: "auction"}))(t).List, 1)
	refused(t, api.Code_INVALID, r.move(collect(parcel, buyers[0], gold(3))))
	refused(t, api.Code_NOT_ENOUGH, r.move(collect(parcel, r.character(nil), gold(30))))

	assert.Equal(t, map[api.Code]int{won: 1, api.Code_NOT_FOUND: 9}, race(t, 10, func(i int) error {
		return hosts[i%2].move(collect(parcel, buyers[i], gold(30)))
	}))
	require.NoError(t, r.move(collect(r.mailbox(seller)[0].Key, seller, nil)))
	assert.EqualValues(t, 30, r.gold(seller))
	assert.EqualValues(t, 500, r.number(`SELECT sum(amounts[1]) FROM realm.keys WHERE NOT bystander(id)`))
}

func TestReturnedOrExpiredParcelIsItsSendersForFree(t *testing.T) {
	r := newRig(t)
	alice, bob := r.character(nil), r.character(having(9))
	returned := r.post(&api.SendParcel{Sender: alice, Recipient: bob, Price: gold(5)})
	expired := r.post(&api.SendParcel{Sender: alice, Recipient: bob, Price: gold(5), ExpiresIn: durationpb.New(time.Microsecond)})
	refused(t, api.Code_NOT_YOURS, r.move(collect(expired, bob, gold(5))))
	assert.Len(t, must(r.ListParcels(t.Context(), &api.ListParcelsRequest{Sender: alice}))(t).List, 1)

	refused(t, api.Code_NOT_YOURS, r.move(sendBack(returned, r.character(nil))))
	require.NoError(t, r.move(sendBack(returned, bob)))
	refused(t, api.Code_WRONG_STATUS, r.move(sendBack(returned, alice)))
	r.until(func() bool { return len(r.mailbox(alice)) == 2 })
	require.NoError(t, r.move(collect(returned, alice, nil), collect(expired, alice, nil)))
	assert.Len(t, r.items(alice), 2)
}

func TestDeletingACharacterStrandsNoParcel(t *testing.T) {
	r := newRig(t)
	mule, friend := r.character(nil), r.character(nil)
	incoming := r.post(&api.SendParcel{Sender: friend, Recipient: mule})
	gift := r.post(&api.SendParcel{Sender: mule, Recipient: friend})
	r.post(&api.SendParcel{Recipient: mule})
	r.post(&api.SendParcel{Sender: mule, Price: gold(1)})
	r.post(&api.SendParcel{Sender: mule, Recipient: friend, Offer: true})
	require.NoError(t, r.delete(mule))

	require.NoError(t, r.move(collect(incoming, friend, nil), collect(gift, friend, nil)))
	assert.Zero(t, r.number(`SELECT count(*) FROM realm.parcels WHERE NOT bystander(id)`))
	assert.EqualValues(t, 3, r.number(`SELECT count(*) FROM realm.items WHERE holder_id = ?`, mule), "kept for an undelete")
	refused(t, api.Code_NOT_FOUND, r.move(&api.Move{Move: &api.Move_SendParcel{SendParcel: &api.SendParcel{Parcel: r.id(), Recipient: mule}}}))
}

// flood sends parcels that each hold one item.
func (r *rig) flood(sender, recipient int64, parcels int) {
	r.t.Helper()
	var moves []*api.Move
	for range parcels {
		send := &api.SendParcel{Parcel: r.id(), Sender: sender, Recipient: recipient}
		moves = append(moves, &api.Move{Move: &api.Move_SendParcel{SendParcel: send}},
			&api.Move{Move: &api.Move_Mint{Mint: &api.Mint{To: send.Parcel, Reason: "test", What: &api.Mint_Item{Item: r.item("pebble", "", 1)}}}})
	}
	for some := range slices.Chunk(moves, api.MaxMoves) {
		require.NoError(r.t, r.move(some...))
	}
}

func TestAFullMailboxTakesNoMoreFromPlayersButStillTakesGrantsAndReturns(t *testing.T) {
	r := newRig(t)
	pest, victim := r.character(nil), r.character(nil)
	sent := r.post(&api.SendParcel{Sender: victim, Recipient: pest})
	r.flood(pest, victim, api.MaxParcels-1)
	one := func() *api.Move {
		return &api.Move{Move: &api.Move_SendParcel{SendParcel: &api.SendParcel{Parcel: r.id(), Sender: pest, Recipient: victim}}}
	}
	assert.Equal(t, victim, refused(t, api.Code_MAILBOX_FULL, r.move(one(), one())).Key)
	require.NoError(t, r.move(one()))
	refused(t, api.Code_MAILBOX_FULL, r.move(one()))

	r.post(&api.SendParcel{Recipient: victim})
	require.NoError(t, r.move(sendBack(sent, pest)))
	for _, parcel := range r.mailbox(victim)[:3] {
		require.NoError(t, r.move(collect(parcel.Key, victim, nil)))
	}
	require.NoError(t, r.move(one()))
}
