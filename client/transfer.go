package client

import (
	"slices"

	"github.com/nexus/nexus/api"
)

// Transfer makes all the moves or none, together with the unsaved state of each claim that they
// touch. The answer is [Transferred].
//
// What it takes from a claim is set aside at once, and the slots that it fills are reserved. What
// it brings appears when the answer is polled. Any number of transfers may name one claim.
func (h *Host) Transfer(moves ...Move) Ticket { return h.TransferOnce("", moves...) }

// TransferOnce is Transfer under a shop's own id for an order, which is applied once for good. A repeat changes
// nothing, and is refused as ORDER_APPLIED, or as ORDER_REUSED if its moves are not the first one's.
func (h *Host) TransferOnce(order string, moves ...Move) Ticket {
	request := &api.TransferRequest{Order: order, Moves: make([]*api.Move, len(moves))}
	for i, move := range moves {
		request.Moves[i] = orEmpty(move.wire)
	}
	op := &operation{request: &api.Request{Request: &api.Request_Transfer{Transfer: request}}}
	if !h.admit(op) {
		return Ticket{op}
	}
	if len(moves) > api.MaxMoves {
		h.refuse(op, api.Refuse(api.Code_TOO_MANY_MOVES, "moves", "there are %d, and the limit is %d", len(moves), api.MaxMoves))
		return Ticket{op}
	}
	reserved := &reservation{host: h}
	keys := make([]int64, 0, 8)
	for i, move := range moves {
		refusal := move.check(h)
		if refusal == nil && op.lacking == nil {
			if refusal = reserved.add(move.wire); refusal != nil && order != "" {
				// The first time may have taken what is lacking, and only nexus can tell.
				op.lacking, refusal = refusal.At("moves", i), nil
			}
		}
		if refusal != nil {
			reserved.release()
			h.refuse(op, refusal.At("moves", i))
			return Ticket{op}
		}
		request.Moves[i] = h.conditional(request.Moves[i], request.Moves[:i])
		if send := move.wire.GetSendParcel(); send != nil {
			keys = append(keys, send.Sender) // Mail does not touch its recipient.
		} else {
			keys = move.wire.AppendKeys(keys)
		}
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	if op.lacking != nil { // It names no claim, so nexus refuses it: as a repeat, or else as CLAIMED.
		reserved.release()
		op.keys = keys
		h.enqueue(op)
		return Ticket{op}
	}
	for _, key := range keys {
		if c := h.Claimed(key); c != nil {
			op.claims, request.Saves = append(op.claims, c), append(request.Saves, c.reference())
		}
	}
	if op.request.CarriesMessages() {
		keys = append(keys, api.MessageOrder)
	}
	op.keys, op.reserved = keys, reserved
	h.enqueue(op)
	return Ticket{op}
}

// check refuses a move whose handles are stale. Its ids alone would name an offline character,
// or a later claim that the game did not mean.
func (m Move) check(h *Host) *api.Refusal {
	for _, named := range m.named {
		switch c := named.claim; {
		case named.item != nil && named.item.holder == nil:
			return api.Refuse(api.Code_NOT_YOURS, "", "the item %d is gone", named.id)
		case c == nil:
		case c == noClaim:
			return api.Refuse(api.Code_INVALID, "", "a party is a nil *Claim")
		case c.host != h:
			return api.RefuseKey(api.Code_CLAIMED, c.key, "another host has claimed %d: send a parcel", c.key)
		case !c.Held():
			return c.over()
		case named.item != nil && named.id == 0:
			return outOfIDs()
		}
	}
	if send := m.wire.GetSendParcel(); send != nil && send.Parcel == 0 {
		return outOfIDs()
	}
	return nil
}

func outOfIDs() *api.Refusal {
	return api.Refuse(api.Code_BUSY, "", "the item or parcel has no id, and the host has none left until nexus is back")
}
