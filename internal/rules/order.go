package rules

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/models/realm"
)

// OrderID returns what is stored in place of a shop's id, which may be personal. It must never change.
func OrderID(order string) uuid.UUID {
	digest := sha256.Sum256([]byte(order))
	return uuid.UUID(digest[:16])
}

// NewOrder returns the record of an order with valid content. Its fingerprint must never change either.
func NewOrder(order string, content proto.Message) *realm.Order {
	wire, _ := proto.MarshalOptions{Deterministic: true}.MarshalAppend([]byte(order), content) // only invalid text fails
	digest := sha256.Sum256(wire)
	return &realm.Order{ID: OrderID(order), Fingerprint: int64(binary.BigEndian.Uint64(digest[:]))}
}

// RefuseRepeat refuses an order whose id is already stored, with this fingerprint. It does not quote the id, since refusals are stored too.
func RefuseRepeat(order *realm.Order, stored int64) *api.Refusal {
	if order.Fingerprint != stored {
		return api.Refuse(api.Code_ORDER_REUSED, "order", "was already used for other content")
	}
	return api.Refuse(api.Code_ORDER_APPLIED, "order", "has already been applied")
}

// OrderOf returns the record of a transfer's order. A repeat takes new ids for the parcels and items that it would
// make, so those count only by the move that makes them. It reads components anew, so revisions do not count.
func OrderOf(transfer *api.TransferRequest) *realm.Order {
	content := (&api.TransferRequest{Moves: transfer.Moves}).CloneVT()
	standIns := map[int64]int64{}
	for i, move := range content.Moves {
		var made *int64
		switch {
		case move.GetSendParcel() != nil:
			made = &move.GetSendParcel().Parcel
		case move.GetSplit() != nil:
			made = &move.GetSplit().NewItem
		case move.GetMint().GetItem() != nil:
			made = &move.GetMint().GetItem().Id
		case move.GetPutComponent() != nil: // The first time has changed the revision that a repeat reads.
			put := move.GetPutComponent()
			if put.Revision = 0; put.Component != nil {
				put.Component.Revision = 0
			}
		case move.GetRequireComponent() != nil:
			move.GetRequireComponent().Revision = 0
		case move.GetCollectParcel() != nil:
			collect, slots := move.GetCollectParcel(), map[int64]string{}
			for item, slot := range collect.Slots {
				slots[cmp.Or(standIns[item], item)] = slot
			}
			collect.Slots = slots
		}
		if made != nil && *made != 0 {
			standIns[*made], *made = int64(-1-i), 0
		}
	}
	replaceIDs(content.ProtoReflect(), standIns)
	return NewOrder(transfer.Order, content)
}

func replaceIDs(message protoreflect.Message, standIns map[int64]int64) {
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch held := value.Interface().(type) {
		case int64:
			if standIn, found := standIns[held]; found {
				message.Set(field, protoreflect.ValueOfInt64(standIn))
			}
		case protoreflect.Message:
			replaceIDs(held, standIns)
		case protoreflect.List:
			for i := 0; field.Message() != nil && i < held.Len(); i++ {
				replaceIDs(held.Get(i).Message(), standIns)
			}
		}
		return true
	})
}

// takeOrder uses up a transfer's order id, if it has one. It comes before all else, since a repeat may find the goods or the keys gone.
//
// Repeats wait for each other's keys. If two transfers with no key in common take one id at once, the
// table's primary key fails one of them, and its retry finds the other's record.
func (w *Workspace) takeOrder(transfer *api.TransferRequest) *api.Refusal {
	if transfer.Order == "" {
		return nil
	}
	order := OrderOf(transfer)
	if stored := w.Orders.get(order.ID); stored != nil {
		return RefuseRepeat(order, stored.Fingerprint)
	}
	w.Orders.set(order.ID, order)
	return nil
}
