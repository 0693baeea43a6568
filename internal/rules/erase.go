package rules

import (
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// Erase ends keys of any kind, and any claims on them. The ledger shows all that they held as burnt.
func (w *Workspace) Erase(ids []int64, reason string) {
	for _, id := range ids {
		w.Holdings.want(id)
	}
	for _, id := range w.Lock(ids) {
		w.Evict(id, reason)
		for _, item := range w.holdings(id) {
			w.recordItem(id, 0, item, reason)
			w.removeItem(item)
		}
		key := w.Key(id)
		for i, currency := range key.Currencies {
			w.record(realm.LedgerEntry{Kind: realm.LedgerCurrency, SourceID: id, Asset: currency, Amount: key.Amounts[i], Reason: reason})
		}
		if api.IsAccount(id) {
			for _, name := range w.EntitlementsOf(id) {
				w.record(realm.LedgerEntry{Kind: realm.LedgerEntitlement, SourceID: id, Asset: name, Amount: 1, Reason: reason})
			}
		}
		switch key.Kind {
		case realm.KindPlot:
			w.Plots.set(id, nil)
		case realm.KindParcel:
			w.setParcel(id, nil)
		}
		w.removeKey(id)
	}
}

// DivideParcels settles the parcels of characters who are being erased. Those that are other players' go to them,
// without their messages. It returns the characters' own, which are to be erased too.
// Their auctions go to their highest bidders, and their bids on auctions that are still open are burnt.
func (w *Workspace) DivideParcels(characters, parcels []int64, reason string) (own []int64, _ *api.Refusal) {
	for _, id := range parcels {
		w.Parcels.want(id)
	}
	for _, id := range w.Lock(parcels) {
		parcel, gone := w.parcel(id)
		if gone != nil {
			continue
		}
		senderLeft, addressed := slices.Contains(characters, parcel.SenderID), slices.Contains(characters, w.Parcels.get(id).RecipientID)
		switch {
		case parcel.Bid == 0:
		case slices.Contains(characters, parcel.BidderID) && !w.timeIsUp(parcel):
			if refusal := w.burnBid(*parcel, reason); refusal != nil {
				return nil, refusal
			}
			parcel = w.Parcels.get(id)
		default:
			payment, refusal := w.closeAuction(parcel)
			if refusal != nil {
				return nil, refusal
			}
			if parcel = w.Parcels.get(id); senderLeft {
				own = append(own, payment)
			}
		}
		if !senderLeft && !addressed && !slices.Contains(characters, parcel.RecipientID) { // they only bid for it
			continue
		}
		heir := ownerAfter(parcel, senderLeft)
		if slices.Contains(characters, heir) {
			own = append(own, id)
			continue
		}
		parcel = settled(*parcel, heir)
		parcel.Message = ""
		w.deliver(parcel)
	}
	return own, nil
}
