package api

import "cmp"

func (r *ListParcelsRequest) appendKeys(keys []int64) []int64 {
	return append(keys, r.GetRecipient(), r.GetSender(), r.GetBidder())
}

func (r *ListParcelsRequest) validate() *Refusal {
	if r.Recipient != 0 && r.Sender != 0 {
		return Refuse(Code_INVALID, "sender", "cannot be set beside recipient")
	}
	if r.Bidder != 0 && (r.Recipient != 0 || r.Sender != 0) {
		return Refuse(Code_INVALID, "bidder", "cannot be set beside recipient or sender")
	}
	return cmp.Or(optionalLabel("label", r.Label), pageSize(r.Limit))
}

func (s *SendParcel) appendKeys(keys []int64) []int64 {
	return append(keys, s.GetParcel(), s.GetSender(), s.GetRecipient())
}

func (s *SendParcel) validate() *Refusal {
	switch {
	case s.Sender == 0 && (s.Price != nil || s.Offer || s.Recipient == 0):
		return Refuse(Code_INVALID, "sender", "is required for a listing, an offer or a price")
	case s.Delay != nil && (s.Offer || s.Recipient == 0):
		return Refuse(Code_INVALID, "delay", "is not for a listing or an offer")
	case s.Offer && (s.Price != nil || s.Recipient == 0):
		return Refuse(Code_INVALID, "offer", "needs a recipient and no price")
	}
	return cmp.Or(blockID("parcel", s.Parcel), natural("sender", s.Sender), natural("recipient", s.Recipient),
		optionalLabel("label", s.Label), CheckText("message", s.Message, MaxTextSize),
		s.Price.validate().In("price"), optionalDuration("expires_in", s.ExpiresIn), optionalDuration("delay", s.Delay), s.validateSale())
}

func (c *CollectParcel) appendKeys(keys []int64) []int64 {
	return append(keys, c.GetParcel(), c.GetBy())
}

func (c *CollectParcel) validate() *Refusal {
	if len(c.Slots) > MaxItems {
		return tooLarge("slots", MaxItems, "entries")
	}
	for _, slot := range c.Slots {
		if refusal := optionalLabel("slots", slot); refusal != nil {
			return refusal
		}
	}
	return cmp.Or(id("parcel", c.Parcel), id("by", c.By), c.Price.validate().In("price"))
}

func (m *ReturnParcel) appendKeys(keys []int64) []int64 {
	return append(keys, m.GetParcel(), m.GetBy())
}

func (m *ReturnParcel) validate() *Refusal {
	return cmp.Or(id("parcel", m.Parcel), id("by", m.By))
}

func (m *SwapParcels) appendKeys(keys []int64) []int64 {
	return append(keys, m.GetParcel(), m.GetOtherParcel())
}

func (m *SwapParcels) validate() *Refusal {
	return cmp.Or(id("parcel", m.Parcel), id("other_parcel", m.OtherParcel), distinct("other_parcel", m.Parcel, m.OtherParcel))
}

// Validate checks the request's values.
func (r *PurchaseRequest) Validate() *Refusal {
	switch goods := len(r.Items) + len(r.Currencies); {
	case r.SizeVT() > MaxRequestSize:
		return tooLarge("request", MaxRequestSize, "bytes")
	case r.Price == nil:
		return missing("price")
	case goods == 0:
		return Refuse(Code_INVALID, "items", "or currencies must hold something")
	case len(r.Currencies) > MaxCurrencies:
		return tooLarge("currencies", MaxCurrencies, "entries")
	}
	for currency, amount := range r.Currencies {
		if refusal := cmp.Or(CheckLabel("currencies", currency), positive("currencies", amount)); refusal != nil {
			return refusal
		}
	}
	_, badOperation := ParseOperation(r.Operation)
	return cmp.Or(badOperation, id("account", r.Account), id("character", r.Character), r.Price.validate().In("price"),
		list("items", r.Items, MaxMoves, (*Item).validateForSale),
		CheckText("order", r.Order, MaxOrderSize), reason(r.Reason), optionalLabel("label", r.Label), CheckText("message", r.Message, MaxTextSize))
}

func (item *Item) validateForSale() *Refusal {
	if item.GetId() != 0 || item.GetParent() != 0 || item.GetSlot() != "" {
		return Refuse(Code_INVALID, "", "arrives loose in a parcel, so it takes no id, parent or slot")
	}
	return item.validate()
}
