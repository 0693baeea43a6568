package rules

import (
	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// feeReason is what the ledger says of a sale's fee.
const feeReason = "sale fee"

var marketRules = []rule{
	ruleFor((*Workspace).placeBid, func(w *Workspace, m *api.PlaceBid) { w.Parcels.want(m.Parcel) }),
}

// sealListings notes what each of a transfer's listings is found by, now that nothing more can be put in.
func (w *Workspace) sealListings() *api.Refusal {
	for _, id := range w.transfer.opened {
		listing := *w.Parcels.get(id)
		if listing.RecipientID != 0 {
			continue
		}
		if listing.LeastBid > 0 && balance(w.Key(id), listing.PriceCurrency) > 0 { // so that its balance is the bid, and nothing else
			return api.RefuseKey(api.Code_INVALID, id, "must not put %q into auction %d, whose bids are in that currency", listing.PriceCurrency, id).In("moves")
		}
		listing.Definition, listing.Count = w.mainItem(id)
		w.setParcel(id, &listing)
	}
	return nil
}

// mainItem describes the item with the lowest id, of those in a parcel that are in no container.
func (w *Workspace) mainItem(parcel int64) (definition string, count int64) {
	for _, item := range w.holdings(parcel) {
		if item.ParentID == 0 {
			return item.Definition, item.Count
		}
	}
	// Money is what a parcel without items sells. What it holds of its price's currency is a bid.
	for i, key := 0, w.Key(parcel); i < len(key.Currencies); i++ {
		if key.Currencies[i] != w.Parcels.get(parcel).PriceCurrency {
			return key.Currencies[i], key.Amounts[i]
		}
	}
	return "", 0
}

func (w *Workspace) placeBid(bid *api.PlaceBid) *api.Refusal {
	lot, refusal := w.parcelFor(bid.Parcel, bid.By)
	if refusal != nil && refusal.Code == api.Code_NOT_YOURS || refusal == nil && lot.LeastBid == 0 {
		return api.RefuseKey(api.Code_WRONG_STATUS, bid.Parcel, "takes no bids: it is no auction, or has ended").In("parcel")
	}
	switch amount := bid.Bid.Amount; {
	case refusal != nil:
		return refusal
	case w.isOpen(lot.ID):
		return api.RefuseKey(api.Code_WRONG_STATUS, lot.ID, "takes no bids in the transfer that sends it").In("parcel")
	case bid.By == lot.SenderID:
		return ownAuction(lot)
	case bid.Bid.Currency != lot.PriceCurrency:
		return api.RefuseKey(api.Code_INVALID, lot.ID, "must be %q", lot.PriceCurrency).In("bid.currency")
	case lot.PriceAmount > 0 && amount >= lot.PriceAmount:
		return api.RefuseKey(api.Code_INVALID, lot.ID, "must be below the buy-out of %d: collect the parcel to pay that", lot.PriceAmount).In("bid.amount")
	case amount < lot.LeastBid:
		return api.RefuseKey(api.Code_BID_TOO_LOW, lot.ID, "must be at least %d", lot.LeastBid).In("bid.amount")
	case lot.Bid > 0 && amount-lot.Bid < lot.BidStep:
		return api.RefuseKey(api.Code_BID_TOO_LOW, lot.ID, "must pass the bid of %d by at least %d", lot.Bid, lot.BidStep).In("bid.amount")
	}
	if refusal := w.refundBid(lot); refusal != nil {
		return refusal
	}
	raised := *lot
	raised.Bid, raised.BidderID = bid.Bid.Amount, bid.By
	w.setParcel(lot.ID, &raised)
	return w.pay(bid.By, lot.ID, lot.PriceCurrency, raised.Bid, "").In("bid")
}

func ownAuction(lot *realm.Parcel) *api.Refusal {
	return api.RefuseKey(api.Code_INVALID, lot.ID, "is the seller, who can neither bid nor buy").In("by")
}

// refundBid sends an auction's highest bid back, if it has one. The caller then replaces or ends its row.
func (w *Workspace) refundBid(lot *realm.Parcel) *api.Refusal {
	if lot.Bid == 0 {
		return nil
	}
	refund := w.newSettledParcel(0, lot.BidderID, lot.Label)
	w.setParcel(refund, withSale(*w.Parcels.get(refund), api.SaleOutcome_OUTBID, lot, lot.Bid))
	return w.pay(lot.ID, refund, lot.PriceCurrency, lot.Bid, "")
}

// withSale has a parcel say which sale it comes of.
func withSale(parcel realm.Parcel, outcome api.SaleOutcome, sold *realm.Parcel, amount int64) *realm.Parcel {
	parcel.SaleOutcome, parcel.SaleParcelID, parcel.SaleCurrency, parcel.SaleAmount = outcome.String(), sold.ID, sold.PriceCurrency, amount
	parcel.Definition, parcel.Count = sold.Definition, sold.Count
	return &parcel
}

// payPrice has a character pay what a parcel costs, which must be what the player agreed to.
func (w *Workspace) payPrice(parcel realm.Parcel, by int64, agreed *api.Money) *api.Refusal {
	switch {
	case parcel.Status == realm.ParcelOffered:
		return api.RefuseKey(api.Code_WRONG_STATUS, parcel.ID, "is an offer, which must be swapped first").In("parcel")
	case parcel.LeastBid > 0 && parcel.PriceAmount == 0:
		return api.RefuseKey(api.Code_WRONG_STATUS, parcel.ID, "is an auction with no buy-out").In("parcel")
	case parcel.LeastBid > 0 && by == parcel.SenderID:
		return ownAuction(&parcel)
	case parcel.PriceCurrency != agreed.GetCurrency() || parcel.PriceAmount != agreed.GetAmount():
		return api.RefuseKey(api.Code_INVALID, parcel.ID, "must be the parcel's price, %d %q", parcel.PriceAmount, parcel.PriceCurrency).In("price")
	case parcel.PriceAmount == 0:
		return nil
	}
	parcel.Definition, parcel.Count = w.mainItem(parcel.ID)
	if _, refusal := w.paySeller(&parcel, by, by, parcel.PriceAmount); refusal != nil {
		return refusal.In("price")
	}
	return w.refundBid(&parcel)
}

// paySeller sends a parcel's seller an amount from a key, less the fee, and returns the payment's key.
// The fee is burnt from the payment, so that the ledger shows the buyer as having paid it all to the seller.
func (w *Workspace) paySeller(sold *realm.Parcel, buyer, from, amount int64) (int64, *api.Refusal) {
	id, rate := w.newSettledParcel(buyer, sold.SenderID, sold.Label), int64(sold.FeeRate)
	payment := withSale(*w.Parcels.get(id), api.SaleOutcome_SOLD, sold, amount)
	payment.SaleFee = amount/api.MaxFeeRate*rate + amount%api.MaxFeeRate*rate/api.MaxFeeRate // in two parts, so that nothing overflows
	w.setParcel(id, payment)
	if refusal := w.pay(from, id, sold.PriceCurrency, amount, ""); refusal != nil || payment.SaleFee == 0 {
		return id, refusal
	}
	return id, w.pay(id, 0, sold.PriceCurrency, payment.SaleFee, feeReason)
}

// closeAuction gives an auction that has a bid to its bidder, and returns the key of the seller's payment.
func (w *Workspace) closeAuction(lot *realm.Parcel) (int64, *api.Refusal) {
	w.deliver(withSale(*settled(*lot, lot.BidderID), api.SaleOutcome_WON, lot, lot.Bid))
	return w.paySeller(lot, lot.BidderID, lot.ID, lot.Bid)
}

// burnBid leaves an auction as if nobody had bid.
func (w *Workspace) burnBid(lot realm.Parcel, reason string) *api.Refusal {
	bid := lot.Bid
	lot.Bid, lot.BidderID = 0, 0
	w.setParcel(lot.ID, &lot)
	return w.pay(lot.ID, 0, lot.PriceCurrency, bid, reason)
}
