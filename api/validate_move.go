package api

import "cmp"

func (m *Move) validate() *Refusal {
	switch m := m.GetMove().(type) {
	case *Move_Item:
		return cmp.Or(stack(m.Item.Item, m.Item.From, m.Item.Count), m.Item.To.validate().In("to")).In("item")
	case *Move_Split:
		return cmp.Or(positive("count", m.Split.Count), stack(m.Split.Item, m.Split.From, m.Split.Count),
			m.Split.To.validate().In("to"), optionalBlockID("new_item", m.Split.NewItem)).In("split")
	case *Move_Merge:
		return cmp.Or(stack(m.Merge.Item, m.Merge.From, m.Merge.Count), id("into", m.Merge.Into), id("to", m.Merge.To),
			distinct("into", m.Merge.Item, m.Merge.Into)).In("merge")
	case *Move_Swap:
		return cmp.Or(stack(m.Swap.Item, m.Swap.From, 0), id("other_item", m.Swap.OtherItem), id("other_from", m.Swap.OtherFrom),
			distinct("other_item", m.Swap.Item, m.Swap.OtherItem)).In("swap")
	case *Move_Pay:
		return cmp.Or(id("from", m.Pay.From), id("to", m.Pay.To), distinct("to", m.Pay.From, m.Pay.To),
			CheckLabel("currency", m.Pay.Currency), positive("amount", m.Pay.Amount)).In("pay")
	case *Move_Mint:
		return cmp.Or(id("to", m.Mint.To), reason(m.Mint.Reason), m.Mint.validateWhat()).In("mint")
	case *Move_Burn:
		return cmp.Or(id("from", m.Burn.From), reason(m.Burn.Reason), natural("count", m.Burn.Count), m.Burn.validateWhat()).In("burn")
	case *Move_SendParcel:
		return m.SendParcel.validate().In("send_parcel")
	case *Move_CollectParcel:
		return m.CollectParcel.validate().In("collect_parcel")
	case *Move_ReturnParcel:
		return cmp.Or(id("parcel", m.ReturnParcel.Parcel), id("by", m.ReturnParcel.By)).In("return_parcel")
	case *Move_SwapParcels:
		return cmp.Or(id("parcel", m.SwapParcels.Parcel), id("other_parcel", m.SwapParcels.OtherParcel),
			distinct("other_parcel", m.SwapParcels.Parcel, m.SwapParcels.OtherParcel)).In("swap_parcels")
	case *Move_PutComponent:
		return cmp.Or(id("key", m.PutComponent.Key), CheckLabel("name", m.PutComponent.Name),
			m.PutComponent.Component.validate().In("component")).In("put_component")
	}
	return Refuse(Code_INVALID, "", "is empty, or of a kind that this nexus does not know")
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

func (m *Mint) validateWhat() *Refusal {
	if m.GetItem() != nil {
		return m.GetItem().validate().In("item")
	}
	return moneyOrEntitlement(m.GetMoney(), m.GetEntitlement())
}

func (b *Burn) validateWhat() *Refusal {
	if b.GetItem() != 0 {
		return id("item", b.GetItem())
	}
	return moneyOrEntitlement(b.GetMoney(), b.GetEntitlement())
}

func moneyOrEntitlement(money *Money, entitlement string) *Refusal {
	if money == nil && entitlement == "" {
		return Refuse(Code_INVALID, "", "needs an item, money or an entitlement")
	}
	return cmp.Or(money.validate().In("money"), optionalLabel("entitlement", entitlement))
}

func (s *SendParcel) validate() *Refusal {
	switch {
	case s.Sender == 0 && (s.Price != nil || s.Offer || s.Recipient == 0 || s.ExpiresIn != nil):
		return Refuse(Code_INVALID, "sender", "is required for a listing, an offer, a price or an expiry")
	case s.Offer && (s.Price != nil || s.Recipient == 0):
		return Refuse(Code_INVALID, "offer", "needs a recipient and no price")
	}
	return cmp.Or(blockID("parcel", s.Parcel), natural("sender", s.Sender), natural("recipient", s.Recipient),
		optionalLabel("label", s.Label), CheckText("message", s.Message, MaxTextSize),
		s.Price.validate().In("price"), optionalDuration("expires_in", s.ExpiresIn))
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
