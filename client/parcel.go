package client

import (
	"maps"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
)

// A Parcel describes an escrow to send.
type Parcel struct {
	// From is a character, or nil for a grant from the game itself.
	From Party
	// To is a character, online anywhere or not at all. 0 makes a listing that anyone may collect.
	To int64
	// Label is the game's own category, such as "mail" or "auction".
	Label   string
	Message string
	// Price is what collecting it costs. The sender gets that in a parcel.
	Price *api.Money
	// ExpiresIn is when it goes back to its sender: after 30 days if unset. An auction ends then.
	// A grant expires only if this is set, and is then burnt.
	ExpiresIn time.Duration
	// Offer makes it one side of a trade: see [SwapParcels].
	Offer bool
	// LeastBid makes a listing an auction, whose Price is the buy-out: see [Bid].
	LeastBid *api.Money
	// BidStep is by how much a bid must pass the one before: 1 if unset.
	BidStep int64
	// FeeRate is the share of a sale that is burnt, in hundredths of a percent.
	FeeRate int32
	// Delay is for how long its recipient knows nothing of it.
	Delay time.Duration
}

// NewParcel returns a key for [Send]. It is 0, which Transfer refuses as BUSY, only while an
// outage has left the host without ids.
func (h *Host) NewParcel() Key { return Key(h.nextID()) }

// Send makes a parcel. The later moves of the same transfer fill it, and then it is sealed.
func Send(key Key, parcel Parcel) Move {
	sender := partyOf(parcel.From)
	move := &api.SendParcel{
		Parcel: int64(key), Sender: sender.key, Recipient: parcel.To,
		Label: parcel.Label, Message: parcel.Message, Price: parcel.Price.CloneVT(), Offer: parcel.Offer,
		LeastBid: parcel.LeastBid.CloneVT(), BidStep: parcel.BidStep, FeeRate: parcel.FeeRate,
	}
	if parcel.Delay != 0 {
		move.Delay = durationpb.New(parcel.Delay)
	}
	if parcel.ExpiresIn != 0 {
		move.ExpiresIn = durationpb.New(parcel.ExpiresIn)
	}
	return newMove(&api.Move{Move: &api.Move_SendParcel{SendParcel: move}}, stack{party: sender}, stack{})
}

// Collect pays a parcel's price, takes all that it holds, and ends it. price is what the player
// agreed to, or nil. slots places items by their ids, and the others arrive loose.
func Collect(parcel Key, by Party, price *api.Money, slots map[int64]string) Move {
	taker := partyOf(by)
	move := &api.CollectParcel{Parcel: int64(parcel), By: taker.key, Price: price.CloneVT(), Slots: maps.Clone(slots)}
	return newMove(&api.Move{Move: &api.Move_CollectParcel{CollectParcel: move}}, stack{party: taker}, stack{})
}

// Return readdresses a parcel to its sender. by is its sender or its recipient.
func Return(parcel Key, by Party) Move {
	returner := partyOf(by)
	move := &api.ReturnParcel{Parcel: int64(parcel), By: returner.key}
	return newMove(&api.Move{Move: &api.Move_ReturnParcel{ReturnParcel: move}}, stack{party: returner}, stack{})
}

// SwapParcels settles two offers that are addressed to each other's senders.
func SwapParcels(parcel, other Key) Move {
	move := &api.SwapParcels{Parcel: int64(parcel), OtherParcel: int64(other)}
	return Move{wire: &api.Move{Move: &api.Move_SwapParcels{SwapParcels: move}}}
}

// ListParcels asks for a page of parcels with their contents. The answer is [Listed].
func (h *Host) ListParcels(query *api.ListParcelsRequest) Ticket {
	return h.submit(orEmpty(query.CloneVT()))
}
