package client_test

import (
	"fmt"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/clienttest"
)

func (e *economy) act(g *clienttest.Game) {
	playing := e.playing(g)
	me, other := choose(e, playing), choose(e, playing)
	switch roll := e.random.IntN(100); {
	case me == nil || roll < 8:
		g.Claim(choose(e, e.characters))
	case roll < 10:
		e.leaving[me] = true
		me.LogOut()
	case roll < 15:
		me.Save()
	case roll < 50:
		e.playAlone(me)
	case roll < 80 && me != other:
		e.trade(g, me, other)
	case roll < 90:
		e.deposit(g, me)
	default:
		e.fetch(g, me)
	}
}

// anySlot picks from so few that collisions are common.
func (e *economy) anySlot() string { return choose(e, []string{"", "", "", "a", "b", "c"}) }

func (e *economy) playAlone(me *client.Claim) {
	mine, item := e.owned[me.Key()], e.anyItem(me)
	switch roll := e.random.IntN(7); {
	case item == nil || roll == 0:
		definition := choose(e, []string{"ore", "ore", "bag", fmt.Sprint("relic", e.random.Uint32())})
		count := 1 + e.random.Int64N(9)
		stack(me, definition, e.anySlot(), count)
		mine.add(goods{definition: count}, 1)
	case roll == 1:
		amount := max(e.random.Int64N(20)-8, -me.Currencies[gold])
		me.Currencies[gold] += amount
		mine.add(goods{gold: amount}, 1)
	case roll == 2 && item.Definition != "bag":
		change := choose(e, []int64{-item.Count, -1, 2})
		item.Count += change
		mine.add(goods{item.Definition: change}, 1)
	case roll == 3 && item.Definition != "bag":
		mine.add(goods{item.Definition: item.Count}, -1)
		item.Definition = choose(e, []string{"ore", "ingot"})
		mine.add(goods{item.Definition: item.Count}, 1)
	case roll == 4:
		if all := within(item); e.random.IntN(4) == 0 && me.Items.Destroy(item) == nil {
			mine.add(all, -1)
		}
	default:
		container := e.anyItem(me)
		if container.Definition != "bag" || item.Definition == "bag" && (container.Container() != nil || len(within(item)) > 1) {
			container = nil
		}
		_ = me.Items.Move(item, container, e.anySlot()) // Whether or not it may, nothing changes hands.
	}
}

func within(item *client.Item) goods {
	all := goods{item.Definition: item.Count}
	for inner := range item.Contents() {
		all.add(within(inner), 1)
	}
	return all
}

func (e *economy) trade(g *clienttest.Game, me, other *client.Claim) {
	mine, theirs, price := e.anyItem(me), e.anyItem(other), 1+e.random.Int64N(40)
	pay, payment := client.Pay(other, me, gold, price), flow{other.Key(), me.Key(), goods{gold: price}}
	give := func(what goods) flow { return flow{me.Key(), other.Key(), what} }
	place := client.Place{Party: other, Slot: e.anySlot()}
	switch roll := e.random.IntN(4); {
	case mine == nil:
		e.transfer(g, []flow{payment}, pay)
	case roll == 0 && theirs != nil:
		e.transfer(g, []flow{give(within(mine)), {other.Key(), me.Key(), within(theirs)}}, client.Swap(mine, theirs))
	case roll == 1 && theirs != nil && mine.Definition != "bag":
		count := 1 + e.random.Int64N(mine.Count)
		e.transfer(g, []flow{give(goods{mine.Definition: count}), payment}, client.Merge(mine, count, theirs), pay)
	case roll == 2:
		e.transfer(g, []flow{give(goods{mine.Definition: 2}), payment}, client.Split(mine, 2, place), pay)
	default:
		e.transfer(g, []flow{give(within(mine)), payment}, client.Give(mine, place), pay)
	}
}

// deposit puts an item in the bank, or in the mail.
func (e *economy) deposit(g *clienttest.Game, me *client.Claim) {
	switch item, parcel := e.anyItem(me), g.NewParcel(); {
	case item == nil:
	case item.Definition != "bag" && e.random.IntN(2) == 0:
		e.transfer(g, []flow{{me.Key(), int64(e.bank), within(item)}}, client.Give(item, e.bank))
	default:
		e.transfer(g, []flow{{me.Key(), int64(parcel), within(item)}},
			client.Send(parcel, client.Parcel{From: me, To: choose(e, e.characters)}), client.Give(item, parcel))
	}
}

// fetch looks in the bank and the mail, and goes for what it saw, which others may take first.
func (e *economy) fetch(g *clienttest.Game, me *client.Claim) {
	e.answers[g.Load(int64(e.bank))] = func(event client.Event) {
		if item := choose(e, event.(client.Loaded).Snapshot.GetData().GetItems()); item != nil {
			e.transfer(g, []flow{{int64(e.bank), me.Key(), goods{item.Definition: item.Count}}},
				client.GiveExactly(client.ItemOf(e.bank, item.Id), item.Count, client.Place{Party: me, Slot: e.anySlot()}))
		}
	}
	e.answers[g.ListParcels(&api.ListParcelsRequest{Recipient: me.Key()})] = func(event client.Event) {
		if parcel := choose(e, event.(client.Listed).List); parcel != nil {
			e.transfer(g, []flow{{parcel.Key, me.Key(), goodsIn(parcel.Data)}}, client.Collect(client.Key(parcel.Key), me, nil, nil))
		}
	}
}
