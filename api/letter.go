package api

import "cmp"

func (t *TakeAttachment) appendKeys(keys []int64) []int64 {
	return append(keys, t.GetParcel(), t.GetBy())
}

func (t *TakeAttachment) validate() *Refusal {
	switch {
	case (t.Item == 0) == (t.Currency == ""):
		return Refuse(Code_INVALID, "item", "or currency must be set, and not both")
	case t.Item == 0 && t.Slot != "":
		return Refuse(Code_INVALID, "slot", "is only for an item")
	}
	return cmp.Or(id("parcel", t.Parcel), id("by", t.By), t.Price.validate().In("price"),
		natural("item", t.Item), optionalLabel("slot", t.Slot), optionalLabel("currency", t.Currency))
}

func (m *MarkLetter) appendKeys(keys []int64) []int64 { return append(keys, m.GetParcel(), m.GetBy()) }

func (m *MarkLetter) validate() *Refusal { return cmp.Or(id("parcel", m.Parcel), id("by", m.By)) }

func (d *DeleteLetter) appendKeys(keys []int64) []int64 {
	return append(keys, d.GetParcel(), d.GetBy())
}

func (d *DeleteLetter) validate() *Refusal { return cmp.Or(id("parcel", d.Parcel), id("by", d.By)) }
