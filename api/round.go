package api

import "cmp"

// AdoptBy checks one of a round's saves, and fills in what the round makes needless.
func (s *SaveRequest) AdoptBy(host int64) *Refusal {
	if s.Version != 0 || s.Base != 0 {
		return Refuse(Code_INVALID, "version", "and base must be left out in a round").About(s.Key)
	}
	s.Host, s.Version = host, 1 // It has to be valid, though the cursor is what orders a round's saves.
	return s.validate()
}

// AdoptBy checks one of a round's requests, and fills in what the round makes needless.
func (r *Request) AdoptBy(host int64) *Refusal {
	switch operation := r.Operation(); {
	case r.Ticket == 0 || r.Ticket > maxTicket:
		return Refuse(Code_INVALID, "ticket", "must be from 1 to %d", maxTicket)
	case r.GetSave() != nil:
		return Refuse(Code_INVALID, "save", "belongs in the round's saves")
	case operation != nil && operation.GetOperation() != "":
		return Refuse(Code_INVALID, "operation", "must be left out in a round, whose cursor makes a resend safe")
	}
	if claim := r.GetClaim(); claim != nil {
		claim.Host = host
	}
	if subscribe := r.GetSubscribe(); subscribe != nil {
		subscribe.Host = host
	}
	for _, named := range r.Saves() {
		if named == nil {
			return missing("save")
		}
		var carried *Refusal
		if !named.IsEmpty() {
			carried = Refuse(Code_INVALID, "data", "belongs in the round's saves: a request names a claim by key and epoch alone")
		}
		if refusal := cmp.Or(carried, named.AdoptBy(host)); refusal != nil {
			return refusal
		}
	}
	return r.validatePayload()
}

// maxTicket is the largest whole number that every language holds exactly.
const maxTicket = 1<<53 - 1

// IsEmpty reports whether the save carries nothing.
func (s *SaveRequest) IsEmpty() bool { return s.GetData().SizeVT()+s.GetRemoved().SizeVT() == 0 }

// ChangesGoods reports whether one of a round's saves may change balances, items or components that are goods.
func (s *SaveRequest) ChangesGoods() bool {
	data, removed := s.GetData(), s.GetRemoved()
	return !s.NoGoods && len(data.GetCurrencies())+len(data.GetItems())+len(data.GetComponents())+len(removed.GetItems())+len(removed.GetComponents()) > 0
}

// Pieces returns the save as many, each with one item, one entry of a map, or else the rest. Merging them gives the save again.
func (s *SaveRequest) Pieces() (pieces []*SaveRequest) {
	add := func(data *Data, removed *Removed) {
		pieces = append(pieces, &SaveRequest{Key: s.Key, Epoch: s.Epoch, NoGoods: s.NoGoods, Data: data, Removed: removed})
	}
	rest := &Data{Currencies: s.GetData().GetCurrencies()}
	for _, part := range parts {
		part.overlay(rest, s.Data)
	}
	add(rest, s.Removed)
	for _, item := range s.GetData().GetItems() {
		add(&Data{Items: []*Item{item}}, nil)
	}
	for _, m := range Maps {
		m.eachAlone(s.Data, func(entry *Data) { add(entry, nil) })
	}
	return pieces
}

// Join returns one save of a claim with the effect of several, in their order.
func Join(pieces []*SaveRequest) *SaveRequest {
	if len(pieces) == 1 {
		return pieces[0]
	}
	// Halving keeps this linear, or nearly, in a save of thousands of pieces.
	a, b := Join(pieces[:len(pieces)/2]), Join(pieces[len(pieces)/2:])
	joined := &SaveRequest{Key: b.Key, Epoch: b.Epoch, Version: a.Version | b.Version, NoGoods: !a.ChangesGoods() && !b.ChangesGoods()}
	joined.Data, joined.Removed = Overlay(a.Data, a.Removed, b.Data, b.Removed)
	return joined
}
