package client

import "github.com/nexus/nexus/api"

// Bid puts money in escrow on an auction. If it is beaten, it comes back in a parcel.
func Bid(auction Key, by Party, currency string, amount int64) Move {
	bidder := partyOf(by)
	move := &api.PlaceBid{Parcel: int64(auction), By: bidder.key, Bid: &api.Money{Currency: currency, Amount: amount}}
	return newMove(&api.Move{Move: &api.Move_PlaceBid{PlaceBid: move}}, stack{party: bidder}, stack{})
}

// ListingsFound is a page of what is for sale.
type ListingsFound struct {
	Ticket   Ticket
	Listings []*api.Listing
	// Next is the After of the next page, or empty after the last. A page before that may be short, or even empty.
	Next string
}

func (e ListingsFound) ticket() Ticket { return e.Ticket }

// SearchListings asks for a page of what is for sale. The answer is [ListingsFound].
func (h *Host) SearchListings(search *api.SearchListingsRequest) Ticket {
	return query(h, api.QueryServiceClient.SearchListings, orEmpty(search.CloneVT()), func(t Ticket, page *api.Listings) Event {
		return ListingsFound{t, page.Listings, page.Next}
	})
}
