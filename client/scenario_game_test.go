package client

import (
	"maps"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
)

func (p *player) keepHandles() {
	for c := range p.host.Claims() {
		p.claims[quoted(c.Key())] = c
		for it := range c.Items.All() {
			p.items[[2]int64{c.Key(), it.ID()}] = it
		}
	}
}

func (p *player) claim(key quoted) *Claim {
	require.NotNil(p, p.claims[key], "the game has never held %d", key)
	return p.claims[key]
}

func (p *player) item(key quoted, id int64) *Item {
	it := p.items[[2]int64{int64(key), id}]
	require.NotNil(p, it, "the game has never seen the item %d on %d", id, key)
	return it
}

// ask makes one of the game's requests, and reports whether the step is one.
func (p *player) ask(s step) bool {
	var ticket Ticket
	switch s.Do {
	case "claim":
		ticket = p.host.Claim(int64(s.Key))
	case "load":
		ticket = p.host.Load(int64(s.Key))
	case "save":
		ticket = p.claim(s.Key).Save()
	case "logOut":
		ticket = p.claim(s.Key).LogOut()
	case "handOff":
		ticket = p.claim(s.Key).HandOff(s.Host, milliseconds(s.Ms))
	case "abandon":
		ticket = p.claim(s.Key).Abandon()
	case "transfer":
		var moves []Move
		for _, move := range s.Moves {
			moves = append(moves, p.move(move.value))
		}
		ticket = p.host.Transfer(moves...)
	case "sendMessage":
		m := s.Message.value
		ticket = p.host.SendMessage(Message{To: m.To, Topic: m.Topic, From: m.From, Data: m.Data})
	case "subscribe":
		ticket = p.host.Subscribe(s.Topic)
	case "unsubscribe":
		ticket = p.host.Unsubscribe(s.Topic)
	case "cancel":
		require.Equal(p, s.Withdrawn, p.tickets[s.Ticket].Cancel())
		return true
	default:
		return false
	}
	for number, earlier := range p.tickets {
		require.Equal(p, number == s.Ticket, earlier == ticket, "whether it shares the ticket %d", number)
	}
	p.tickets[s.Ticket] = ticket
	return true
}

// move makes a move as a game would, out of its handles.
func (p *player) move(move *api.Move) Move {
	party := func(key int64) Party {
		if c := p.claims[quoted(key)]; c != nil {
			return c
		}
		return Key(key)
	}
	stack := func(key, id int64) Stack {
		if it := p.items[[2]int64{key, id}]; it != nil {
			return it
		}
		return ItemOf(party(key), id)
	}
	place := func(to *api.Place) Place { return Place{party(to.Key), to.Parent, to.Slot, to.Placement} }
	switch m := move.Move.(type) {
	case *api.Move_Item:
		return Give(stack(m.Item.From, m.Item.Item), place(m.Item.To))
	case *api.Move_Split:
		return Split(stack(m.Split.From, m.Split.Item), m.Split.Count, place(m.Split.To))
	case *api.Move_Merge:
		return Merge(stack(m.Merge.From, m.Merge.Item), m.Merge.Count, stack(m.Merge.To, m.Merge.Into))
	case *api.Move_PutComponent:
		return PutComponent(party(m.PutComponent.Key), m.PutComponent.Name, m.PutComponent.Component)
	case *api.Move_Pay:
		return Pay(party(m.Pay.From), party(m.Pay.To), m.Pay.Currency, m.Pay.Amount)
	}
	p.Fatalf("the runner cannot make the move %v", move)
	return Move{}
}

// change plays one of the game's changes to what it holds, and reports whether the step is one.
func (p *player) change(s step) bool {
	var err error
	switch s.Do {
	case "set":
		api.Apply(&api.SaveRequest{Data: orEmpty(s.Data.value), Removed: orEmpty(s.Removed.value)}, p.claim(s.Key).parts())
	case "addMoney":
		p.claim(s.Key).Currencies[s.Currency] += s.Amount
	case "addCount":
		p.item(s.Key, s.Item).Count += s.Amount
	case "setDefinition":
		p.item(s.Key, s.Item).Definition = s.Definition
	case "setDurability":
		p.item(s.Key, s.Item).Durability = s.Durability
	case "createItem":
		it := p.claim(s.Key).Items.Create(s.Definition, s.Slot)
		require.Equal(p, s.Item, it.ID())
	case "moveItem":
		var container *Item
		if s.Container != 0 {
			container = p.item(s.Key, s.Container)
		}
		err = p.claim(s.Key).Items.Move(p.item(s.Key, s.Item), container, s.Slot)
	case "destroyItem":
		err = p.claim(s.Key).Items.Destroy(p.item(s.Key, s.Item))
	case "useIds":
		for range s.Count {
			p.host.NewParcel()
		}
	default:
		return false
	}
	require.Equal(p, s.Code, codeOf(api.RefusalOf(err)))
	return true
}

func codeOf(refusal *api.Refusal) string {
	if refusal == nil {
		return ""
	}
	return refusal.Code.String()
}

// check compares the balances and items that the game may use.
func (p *player) check(s step) {
	c := p.claim(s.Key)
	require.Equal(p, s.Held, c.Held())
	require.Equal(p, s.Held, p.host.Claimed(c.Key()) == c)
	if s.Data.value == nil {
		return
	}
	live := &api.Data{Currencies: maps.Clone(c.Currencies)}
	maps.DeleteFunc(live.Currencies, func(_ string, amount int64) bool { return amount == 0 })
	for it := range c.Items.All() {
		item := &api.Item{Id: it.ID(), Slot: it.Slot(), Definition: it.Definition, Count: it.Count, Durability: it.Durability, Properties: []byte(it.Properties)}
		if container := it.Container(); container != nil {
			item.Parent = container.ID()
		}
		live.Items = append(live.Items, item)
	}
	if s.Data.value.Components != nil {
		live.Components = c.Components
	}
	sortItems(live)
	p.requireSame(s.Data.value, live)
}
