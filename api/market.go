package api

import "cmp"

// validateSale checks what makes a parcel an auction, and its fee.
func (s *SendParcel) validateSale() *Refusal {
	switch auction := s.LeastBid != nil; {
	case auction && (s.Recipient != 0 || s.Sender == 0):
		return Refuse(Code_INVALID, "least_bid", "is only for a listing, which has a sender and no recipient")
	case auction && s.Price != nil && (s.Price.Currency != s.LeastBid.Currency || s.Price.Amount <= s.LeastBid.Amount):
		return Refuse(Code_INVALID, "price", "must be above the least bid, and in its currency")
	case !auction && s.BidStep != 0:
		return Refuse(Code_INVALID, "bid_step", "needs a least bid")
	case s.FeeRate < 0 || s.FeeRate > MaxFeeRate:
		return Refuse(Code_INVALID, "fee_rate", "must be from 0 to %d hundredths of a percent", MaxFeeRate)
	case s.FeeRate != 0 && !auction && s.Price == nil:
		return Refuse(Code_INVALID, "fee_rate", "needs a price or a least bid")
	}
	return cmp.Or(s.LeastBid.validate().In("least_bid"), natural("bid_step", s.BidStep))
}

func (b *PlaceBid) appendKeys(keys []int64) []int64 { return append(keys, b.GetParcel(), b.GetBy()) }

func (b *PlaceBid) validate() *Refusal {
	if b.Bid == nil {
		return missing("bid")
	}
	return cmp.Or(id("parcel", b.Parcel), id("by", b.By), b.Bid.validate().In("bid"))
}

// Validate checks a search's values, apart from its cursor.
func (r *SearchListingsRequest) Validate() *Refusal {
	switch {
	case r.Currency == "" && (r.ByPrice || r.MinPrice != 0 || r.MaxPrice != 0):
		return Refuse(Code_INVALID, "currency", "is required for a range of prices, or an order by price")
	case r.MaxPrice > 0 && r.MaxPrice < r.MinPrice:
		return Refuse(Code_INVALID, "max_price", "must not be below min_price")
	}
	return cmp.Or(optionalLabel("definition", r.Definition), optionalLabel("label", r.Label), optionalLabel("currency", r.Currency),
		natural("min_price", r.MinPrice), natural("max_price", r.MaxPrice), optionalLabel("after", r.After), pageSize(r.Limit))
}
