package game

import (
	"fmt"
	"slices"

	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/tests/checker"
)

// maxItems keeps a long run's characters from growing.
const maxItems = 8

// A player is one session of a zone.
type player struct {
	*client.Claim
	session    int64
	step       int64
	saved      int64 // the last step known to be saved
	unanswered int
	leaving    bool
}

// advance takes a step, and writes into the claim which it is.
func (p *player) advance(gold int64) {
	p.step++
	if p.Currencies[Gold] += gold; p.State == nil {
		p.Components.SetBytes(Mark, 0, fmt.Append(nil, p.session, p.step))
	} else {
		p.State.Position.Zone, p.State.Progress.Xp = text(p.session), p.step
	}
}

// mayAct lets players go on, like real ones, while their work is unanswered, but not without end.
func (p *player) mayAct() bool { return !p.leaving && p.unanswered < 3 }

func (z *zone) act(p *player) {
	switch roll := z.random.IntN(100); {
	case roll < 2:
		z.count(p, pick(z.random, z.Banks))
	case roll < 4:
		z.countOwn(p, &deal{})
	case roll < 68:
		z.playAlone(p)
		z.ask(p.Save(), request{player: p, step: p.step})
	case roll < 71:
		z.trySale(p)
	case roll < 78:
		z.playAlone(p) // left for an autosave or a transfer to carry
	case roll < 85:
		z.trade(p, pick(z.random, z.players))
	case roll < 87:
		z.mail(p, pick(z.random, z.Characters))
	case roll < 90:
		z.collect(p)
	case roll < 92:
		z.deposit(p, pick(z.random, z.Banks))
	case roll < 94:
		z.withdraw(p, pick(z.random, z.Banks))
	case roll < 95:
		z.payBetweenBanks(p)
	case roll < 97:
		z.inspect(p)
	default:
		z.leave(p)
	}
}

// play records a step. The client takes no snapshot before the zone next calls it.
func (z *zone) play(p *player, change checker.Goods) {
	z.record(checker.Record{Kind: checker.Played, Session: p.session, Goods: change})
	p.advance(change[checker.Gold])
}

// playAlone loots gold, buys a stack, or sells some of one.
func (z *zone) playAlone(p *player) {
	items, price := slices.Collect(p.Items.All()), 1+z.random.Int64N(20)
	switch roll := z.random.IntN(4); {
	case roll == 0 && len(items) < maxItems && p.Currencies[Gold] >= price:
		item := p.Items.Create("ore", "bag-"+text(z.random.Int64N(maxItems)))
		item.Count = 1 + z.random.Int64N(3)
		z.play(p, checker.Goods{checker.Gold: -price, item.ID(): item.Count})
	case roll == 1 && len(items) > 0:
		item := pick(z.random, items)
		sold := 1 + z.random.Int64N(item.Count)
		item.Count -= sold
		z.play(p, checker.Goods{checker.Gold: price, item.ID(): -sold})
	default:
		z.play(p, checker.Goods{checker.Gold: price})
	}
}

func (z *zone) inspect(p *player) {
	saved := p.saved
	z.ask(z.host.Load(p.Key()), request{player: p, then: func(event client.Event) {
		state := stateOf(event.(client.Loaded).Snapshot.Data)
		z.record(checker.Record{Kind: checker.Loaded, Key: p.Key(), Session: p.session, Step: saved, State: state})
	}})
}

func (z *zone) leave(p *player) {
	p.leaving = true
	r := request{player: p, step: p.step}
	if len(z.peers) == 0 || p.State == nil || z.random.IntN(2) == 0 {
		z.ask(p.LogOut(), r)
		return
	}
	to := pick(z.random, z.peers)
	r.then = func(client.Event) { check(z.board.Append(notice{to, p.Key()})) }
	z.ask(p.HandOff(to, 0), r)
}
