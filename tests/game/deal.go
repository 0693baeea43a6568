package game

import (
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/tests/checker"
)

// A deal is a transfer that is being built: its moves, and what the game expects of them.
type deal struct {
	moves   []client.Move
	changes map[int64]checker.Goods
}

func (d *deal) add(move client.Move, from, to int64, goods checker.Goods) {
	d.moves = append(d.moves, move)
	d.expect(from, goods.Negated())
	d.expect(to, goods)
}

func (d *deal) expect(key int64, change checker.Goods) {
	if d.changes == nil {
		d.changes = map[int64]checker.Goods{}
	}
	d.changes[key] = checker.Goods{}.Add(d.changes[key]).Add(change)
}

func (d *deal) pay(from, to, amount int64) {
	d.add(client.Pay(client.Key(from), client.Key(to), Gold, amount), from, to, checker.Goods{checker.Gold: amount})
}

// handOver gives some gold, which the player may turn out not to have, and an item if there is one.
func (z *zone) handOver(d *deal, p *player, to int64) {
	d.pay(p.Key(), to, 1+z.random.Int64N(30))
	if items := slices.Collect(p.Items.All()); len(items) > 0 {
		item := pick(z.random, items)
		d.add(client.Give(item, client.Key(to)), p.Key(), to, checker.Goods{item.ID(): item.Count})
	}
}

// send stamps each key that a player holds, or else a bank. The first stamp names the transfer in the ledger.
func (z *zone) send(d *deal, asker *player, parties ...*player) {
	id := z.next()
	reason := text(id)
	stamp := func(key int64, party client.Party) {
		d.moves = append(d.moves, client.Mint(party, Stamps, 1, reason))
		d.expect(key, checker.Goods{checker.Stamps: 1})
		reason = "stamp"
	}
	if len(parties) == 0 {
		stamp(z.Banks[0], client.Key(z.Banks[0]))
	}
	var shares []checker.Share
	for _, p := range parties {
		stamp(p.Key(), p.Claim)
		shares = append(shares, checker.Share{Key: p.Key(), Session: p.session, Step: p.step, Goods: d.changes[p.Key()]})
		delete(d.changes, p.Key())
	}
	for key, goods := range d.changes {
		shares = append(shares, checker.Share{Key: key, Goods: goods})
	}
	z.record(checker.Record{Kind: checker.Offered, Transfer: id, Shares: shares})
	z.ask(z.host.Transfer(d.moves...), request{player: asker, transfer: id})
}

func (z *zone) trade(p, other *player) {
	if other != p && !other.leaving {
		d := &deal{}
		z.handOver(d, p, other.Key())
		z.handOver(d, other, p.Key())
		z.send(d, p, p, other)
	}
}

func (z *zone) mail(p *player, to int64) {
	if to != p.Key() {
		parcel := z.host.NewParcel()
		d := &deal{moves: []client.Move{client.Send(parcel, client.Parcel{From: p.Claim, To: to})}}
		z.handOver(d, p, int64(parcel))
		z.send(d, p, p)
	}
}

func (z *zone) collect(p *player) {
	z.ask(z.host.ListParcels(&api.ListParcelsRequest{Recipient: p.Key(), Limit: 5}), request{player: p, then: func(event client.Event) {
		z.record(checker.Record{Kind: checker.Listed})
		d := &deal{}
		for _, parcel := range event.(client.Listed).List {
			d.add(client.Collect(client.Key(parcel.Key), p.Claim, nil, nil), checkedAs(parcel), p.Key(), goodsOf(parcel.Data))
		}
		if len(d.moves) > 0 && !p.leaving {
			z.send(d, p, p)
		}
	}})
}

func (z *zone) deposit(p *player, bank int64) {
	d := &deal{}
	z.handOver(d, p, bank)
	z.send(d, p, p)
}

// withdraw takes what it saw in the bank, which others may be taking too.
func (z *zone) withdraw(p *player, bank int64) {
	z.ask(z.host.Load(bank), request{player: p, then: func(event client.Event) {
		z.record(checker.Record{Kind: checker.Listed})
		d, items := &deal{}, event.(client.Loaded).Snapshot.GetData().GetItems()
		d.pay(bank, p.Key(), 1+z.random.Int64N(20))
		for _, item := range items[:min(len(items), 3)] {
			d.add(client.GiveExactly(client.ItemOf(client.Key(bank), item.Id), item.Count, p.Claim), bank, p.Key(), checker.Goods{item.Id: item.Count})
		}
		if !p.leaving {
			z.send(d, p, p)
		}
	}})
}

// count adds one to the tallies of a bank and of the player, from values that other transfers may be raising too.
func (z *zone) count(p *player, bank int64) {
	z.ask(z.host.Load(bank), request{player: p, then: func(event client.Event) {
		z.record(checker.Record{Kind: checker.Listed})
		read := event.(client.Loaded).Snapshot.Data.Components
		check(Tally.Update(read, func(n *int64) { *n++ }))
		d := &deal{moves: []client.Move{client.PutComponent(client.Key(bank), Tally.Name, read[Tally.Name])}}
		d.expect(bank, checker.Goods{checker.Tally: 1})
		if !p.leaving {
			z.countOwn(p, d)
		}
	}})
}

// countOwn leaves the condition to the client, as a careless game would.
func (z *zone) countOwn(p *player, d *deal) {
	next := &api.Component{Json: text(must(Tally.Get(p.Components)) + 1)}
	d.moves = append(d.moves, client.PutComponent(p.Claim, Tally.Name, next))
	d.expect(p.Key(), checker.Goods{checker.Tally: 1})
	z.send(d, p, p)
}

// payBetweenBanks carries no save, so nothing but its receipt keeps it from running twice.
func (z *zone) payBetweenBanks(p *player) {
	d, from := &deal{}, z.random.IntN(len(z.Banks))
	d.pay(z.Banks[from], z.Banks[(from+1)%len(z.Banks)], 1)
	z.send(d, p)
}
