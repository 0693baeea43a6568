package api

import (
	"cmp"
	"slices"
)

func (t *TransferRequest) appendKeys(keys []int64) []int64 {
	keys = slices.Grow(keys, len(t.GetSaves())+2*len(t.GetMoves()))
	for _, save := range t.GetSaves() {
		keys = append(keys, save.GetKey())
	}
	for _, move := range t.GetMoves() {
		keys = move.AppendKeys(keys)
	}
	return keys
}

func (t *TransferRequest) validate() *Refusal {
	switch {
	case len(t.Moves) == 0:
		return missing("moves")
	case len(t.Moves) > MaxMoves:
		return Refuse(Code_TOO_MANY_MOVES, "moves", "is over the limit of %d moves", MaxMoves)
	}
	if refusal := list("saves", t.Saves, 2*MaxMoves, (*SaveRequest).validate); refusal != nil {
		return refusal
	}
	for i, save := range t.Saves {
		if slices.ContainsFunc(t.Saves[:i], func(other *SaveRequest) bool { return other.Key == save.Key }) {
			return RefuseKey(Code_INVALID, save.Key, "is saved twice").In("key").At("saves", i)
		}
	}
	return cmp.Or(CheckText("order", t.Order, MaxOrderSize), list("moves", t.Moves, MaxMoves, (*Move).validate))
}

// Payload returns what the move does, or nil if it is empty.
func (m *Move) Payload() Payload { return payloadIn(m.GetMove()) }

// AppendKeys appends the keys that the move names, with 0 for one that is unset.
func (m *Move) AppendKeys(keys []int64) []int64 {
	if payload := m.Payload(); payload != nil {
		return payload.appendKeys(keys)
	}
	return keys
}

// Locate puts a refusal of the move's payload under the field that holds it, such as "pay". A nil refusal stays nil.
func (m *Move) Locate(refusal *Refusal) *Refusal {
	if refusal == nil {
		return nil
	}
	return refusal.In(string(fieldFor(m.ProtoReflect(), m.Payload()).Name()))
}

func (m *Move) validate() *Refusal {
	if payload := m.Payload(); payload != nil {
		return m.Locate(payload.validate())
	}
	return unknownKind("")
}

func (m *MoveItem) appendKeys(keys []int64) []int64 {
	return append(keys, m.GetFrom(), m.GetTo().GetKey())
}

func (m *MoveItem) validate() *Refusal {
	return cmp.Or(stack(m.Item, m.From, m.Count), m.To.validate().In("to"))
}

func (m *SplitStack) appendKeys(keys []int64) []int64 {
	return append(keys, m.GetFrom(), m.GetTo().GetKey())
}

func (m *SplitStack) validate() *Refusal {
	return cmp.Or(positive("count", m.Count), stack(m.Item, m.From, m.Count), m.To.validate().In("to"), optionalBlockID("new_item", m.NewItem))
}

func (m *MergeStack) appendKeys(keys []int64) []int64 { return append(keys, m.GetFrom(), m.GetTo()) }

func (m *MergeStack) validate() *Refusal {
	return cmp.Or(stack(m.Item, m.From, m.Count), id("into", m.Into), id("to", m.To), distinct("into", m.Item, m.Into))
}

func (m *SwapItems) appendKeys(keys []int64) []int64 {
	return append(keys, m.GetFrom(), m.GetOtherFrom())
}

func (m *SwapItems) validate() *Refusal {
	return cmp.Or(stack(m.Item, m.From, 0), id("other_item", m.OtherItem), id("other_from", m.OtherFrom), distinct("other_item", m.Item, m.OtherItem))
}

func (m *Pay) appendKeys(keys []int64) []int64 { return append(keys, m.GetFrom(), m.GetTo()) }

func (m *Pay) validate() *Refusal {
	return cmp.Or(id("from", m.From), id("to", m.To), distinct("to", m.From, m.To), CheckLabel("currency", m.Currency), positive("amount", m.Amount))
}

func (m *Mint) appendKeys(keys []int64) []int64 { return append(keys, m.GetTo()) }

func (m *Mint) validate() *Refusal {
	what := m.GetItem().validate().In("item")
	if m.GetItem() == nil {
		what = moneyOrEntitlement(m.GetMoney(), m.GetEntitlement())
	}
	return cmp.Or(id("to", m.To), reason(m.Reason), what)
}

func (m *Burn) appendKeys(keys []int64) []int64 { return append(keys, m.GetFrom()) }

func (m *Burn) validate() *Refusal {
	what := natural("item", m.GetItem())
	if m.GetItem() == 0 {
		what = moneyOrEntitlement(m.GetMoney(), m.GetEntitlement())
	}
	return cmp.Or(id("from", m.From), reason(m.Reason), natural("count", m.Count), what)
}

func (m *PutComponent) appendKeys(keys []int64) []int64 { return append(keys, m.GetKey()) }

func (m *PutComponent) validate() *Refusal {
	return cmp.Or(id("key", m.Key), CheckLabel("name", m.Name), m.Component.validate().In("component"),
		optionalRevision(m.Component.GetRevision()).In("component"), optionalRevision(m.Revision))
}

func stack(item, from, count int64) *Refusal {
	return cmp.Or(id("item", item), id("from", from), natural("count", count))
}

func distinct(field string, a, b int64) *Refusal {
	if a == b {
		return Refuse(Code_INVALID, field, "is the same on both sides of the move")
	}
	return nil
}

func reason(text string) *Refusal {
	if text == "" {
		return missing("reason")
	}
	return CheckText("reason", text, MaxTextSize)
}

func (p *Place) validate() *Refusal {
	return cmp.Or(id("key", p.GetKey()), optionalBlockID("parent", p.GetParent()),
		optionalLabel("slot", p.GetSlot()), p.GetPlacement().validate().In("placement"))
}

func (m *Money) validate() *Refusal {
	if m == nil {
		return nil
	}
	return cmp.Or(CheckLabel("currency", m.Currency), positive("amount", m.Amount))
}

func moneyOrEntitlement(money *Money, entitlement string) *Refusal {
	if money == nil && entitlement == "" {
		return Refuse(Code_INVALID, "", "needs an item, money or an entitlement")
	}
	return cmp.Or(money.validate().In("money"), optionalLabel("entitlement", entitlement))
}
