package client

import "github.com/nexus/nexus/api"

// CollectAndKeep is [Collect], but the empty letter stays in the mailbox until [DeleteLetter].
func CollectAndKeep(letter Key, by Party, price *api.Money, slots map[int64]string) Move {
	move := Collect(letter, by, price, slots)
	move.wire.GetCollectParcel().Keep = true
	return move
}

// TakeItem takes one item out of a letter, into a slot or with none. price is what the letter
// still costs, or nil: it is paid with the first attachment. An emptied letter is kept.
func TakeItem(letter Key, by Party, price *api.Money, item int64, slot string) Move {
	return takeAttachment(by, &api.TakeAttachment{Parcel: int64(letter), Price: price.CloneVT(), Item: item, Slot: slot})
}

// TakeMoney is [TakeItem] for all that a letter holds of one currency.
func TakeMoney(letter Key, by Party, price *api.Money, currency string) Move {
	return takeAttachment(by, &api.TakeAttachment{Parcel: int64(letter), Price: price.CloneVT(), Currency: currency})
}

func takeAttachment(by Party, move *api.TakeAttachment) Move {
	taker := partyOf(by)
	move.By = taker.key
	return newMove(&api.Move{Move: &api.Move_TakeAttachment{TakeAttachment: move}}, stack{party: taker}, stack{})
}

// MarkLetter marks a letter as read, or as unread.
func MarkLetter(letter Key, by Party, read bool) Move {
	reader := partyOf(by)
	move := &api.MarkLetter{Parcel: int64(letter), By: reader.key, Read: read}
	return newMove(&api.Move{Move: &api.Move_MarkLetter{MarkLetter: move}}, stack{party: reader}, stack{})
}

// DeleteLetter ends a letter that holds nothing.
func DeleteLetter(letter Key, by Party) Move {
	reader := partyOf(by)
	move := &api.DeleteLetter{Parcel: int64(letter), By: reader.key}
	return newMove(&api.Move{Move: &api.Move_DeleteLetter{DeleteLetter: move}}, stack{party: reader}, stack{})
}
