package api

import "cmp"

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
		reason(r.Reason), optionalLabel("label", r.Label), CheckText("message", r.Message, MaxTextSize))
}

func (item *Item) validateForSale() *Refusal {
	if item.GetId() != 0 || item.GetParent() != 0 || item.GetSlot() != "" {
		return Refuse(Code_INVALID, "", "arrives loose in a parcel, so it takes no id, parent or slot")
	}
	return item.validate()
}
