package client

import "github.com/nexus/nexus/api"

// A Move is one step of a [Host.Transfer]. Making one changes nothing.
type Move struct {
	wire  *api.Move
	named [2]stack // what the game referred to, to be checked when the transfer is made
}

func newMove(wire *api.Move, first, second stack) Move { return Move{wire, [2]stack{first, second}} }

// Give moves a whole stack with its contents.
func Give(item Stack, to Destination) Move {
	from := item.stack()
	place, taker := placeOf(to)
	move := &api.MoveItem{Item: from.id, From: from.key, To: place}
	return newMove(&api.Move{Move: &api.Move_Item{Item: move}}, from, stack{party: taker})
}

// GiveExactly is Give, refused unless the stack has this count. Use it for a stack that was
// seen in a snapshot, which others may have changed since.
func GiveExactly(item Stack, count int64, to Destination) Move {
	move := Give(item, to)
	move.wire.GetItem().Count = count
	return move
}

// Split makes a new stack out of part of one.
func Split(item Stack, count int64, to Destination) Move {
	from := item.stack()
	place, taker := placeOf(to)
	move := &api.SplitStack{Item: from.id, From: from.key, Count: count, To: place}
	return newMove(&api.Move{Move: &api.Move_Split{Split: move}}, from, stack{party: taker})
}

// Merge adds part of a stack, or with a count of 0 all of it, to another that is just like it.
func Merge(item Stack, count int64, into Stack) Move {
	from, to := item.stack(), into.stack()
	move := &api.MergeStack{Item: from.id, From: from.key, Count: count, Into: to.id, To: to.key}
	return newMove(&api.Move{Move: &api.Move_Merge{Merge: move}}, from, to)
}

// Swap puts each of two items in the other's place.
func Swap(item, other Stack) Move {
	a, b := item.stack(), other.stack()
	move := &api.SwapItems{Item: a.id, From: a.key, OtherItem: b.id, OtherFrom: b.key}
	return newMove(&api.Move{Move: &api.Move_Swap{Swap: move}}, a, b)
}

// Pay moves an amount of a currency.
func Pay(from, to Party, currency string, amount int64) Move {
	payer, payee := partyOf(from), partyOf(to)
	move := &api.Pay{From: payer.key, To: payee.key, Currency: currency, Amount: amount}
	return newMove(&api.Move{Move: &api.Move_Pay{Pay: move}}, stack{party: payer}, stack{party: payee})
}

// Mint creates money, with a reason for the ledger.
func Mint(to Party, currency string, amount int64, reason string) Move {
	return mint(to, &api.Mint{Reason: reason, What: &api.Mint_Money{Money: &api.Money{Currency: currency, Amount: amount}}})
}

// MintItem creates an item. Leave its id at 0 to have one assigned.
func MintItem(to Party, item *api.Item, reason string) Move {
	return mint(to, &api.Mint{Reason: reason, What: &api.Mint_Item{Item: orEmpty(item.CloneVT())}})
}

// MintEntitlement grants an account an entitlement.
func MintEntitlement(account Key, entitlement, reason string) Move {
	return mint(account, &api.Mint{Reason: reason, What: &api.Mint_Entitlement{Entitlement: entitlement}})
}

func mint(to Party, move *api.Mint) Move {
	taker := partyOf(to)
	move.To = taker.key
	return newMove(&api.Move{Move: &api.Move_Mint{Mint: move}}, stack{party: taker}, stack{})
}

// Burn destroys money, with a reason for the ledger.
func Burn(from Party, currency string, amount int64, reason string) Move {
	money := &api.Money{Currency: currency, Amount: amount}
	return burn(stack{party: partyOf(from)}, &api.Burn{Reason: reason, What: &api.Burn_Money{Money: money}})
}

// BurnItem destroys part of a stack, or with a count of 0 all of it. A container must be empty.
func BurnItem(item Stack, count int64, reason string) Move {
	from := item.stack()
	return burn(from, &api.Burn{Reason: reason, Count: count, What: &api.Burn_Item{Item: from.id}})
}

// BurnEntitlement takes an entitlement from an account.
func BurnEntitlement(account Key, entitlement, reason string) Move {
	return burn(stack{party: account.party()}, &api.Burn{Reason: reason, What: &api.Burn_Entitlement{Entitlement: entitlement}})
}

func burn(from stack, move *api.Burn) Move {
	move.From = from.key
	return newMove(&api.Move{Move: &api.Move_Burn{Burn: move}}, from, stack{})
}
