package client

import "github.com/nexus/nexus/api"

// A Party gives or takes in a transfer: a *[Claim], or a [Key].
type Party interface {
	Destination
	party() party
}

// A Key is a party by its id alone: a guild's bank, an account, a parcel or an offline character.
// If this host has claimed it, it stands for that claim.
type Key int64

// Vault names an account's vault in this realm. Its first use creates it.
func Vault(account int64) Key { return Key(api.VaultKey(account)) }

// A Destination is where an item goes: a [Party], where it will lie loose, or a [Place].
type Destination interface{ destination() Place }

// A Place is an exact destination. Only Party is required.
type Place struct {
	Party Party
	// Container is the id of an item that the party holds.
	Container int64
	Slot      string
	Placement *api.Placement
}

// A Stack is an item in a transfer: an *[Item], or the result of [ItemOf].
type Stack interface{ stack() stack }

// ItemOf names an item by its id, such as one that was seen in a loaded guild bank.
func ItemOf(holder Party, id int64) Stack { return stack{partyOf(holder), id, nil} }

type party struct {
	key   int64
	claim *Claim // if the game named one, which must then still stand
}

// noClaim stands for a nil *Claim, which is a mistake, where a nil Party means nobody.
var noClaim = new(Claim)

type stack struct {
	party
	id   int64
	item *Item // if the game named one
}

func (k Key) party() party       { return party{key: int64(k)} }
func (k Key) destination() Place { return Place{Party: k} }

func (c *Claim) destination() Place { return Place{Party: c} }

func (c *Claim) party() party {
	if c == nil {
		return party{claim: noClaim}
	}
	return party{c.key, c}
}

func (p Place) destination() Place { return p }

func (s stack) stack() stack { return s }

func (it *Item) stack() stack {
	if it == nil || it.itemRecord == nil {
		return stack{item: &Item{itemRecord: &itemRecord{}}}
	}
	return stack{it.holder.party(), it.id, it}
}

// partyOf lets nil stand for nobody, which the server refuses wherever it needs somebody.
func partyOf(p Party) party {
	if p == nil {
		return party{}
	}
	return p.party()
}

func placeOf(d Destination) (*api.Place, party) {
	place := d.destination()
	to := partyOf(place.Party)
	return &api.Place{Key: to.key, Parent: place.Container, Slot: place.Slot, Placement: place.Placement.CloneVT()}, to
}
