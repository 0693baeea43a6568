package demo

import (
	"math/rand/v2"
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

const (
	gold       = "gold"
	bagSize    = 30
	xpPerLevel = 1000
)

var drops = []string{"wolf pelt", "iron ore", "healing draught", "old map", "silver ring", "oak bow"}

type player struct {
	key     int64
	waiting bool // to log in or out, or at the mailbox
	hasMail bool
}

func (g *game) play(p *player) {
	me := g.host.Claimed(p.key)
	switch roll := rand.N(1000); {
	case p.waiting:
	case me == nil:
		if roll < 30 {
			g.logInOrOut(p, g.host.Claim(p.key), &g.totals.logins)
		}
	case p.hasMail:
		g.checkMail(p, me)
	case roll < 2:
		g.logInOrOut(p, me.LogOut(), &g.totals.logouts)
	case roll < 5:
		g.mail(me)
	case roll < 15:
		g.sell(me)
	case roll < 45:
		loot(me)
	default:
		me.State.Position.X += rand.NormFloat64()
		me.State.Position.Y += rand.NormFloat64()
	}
}

// logInOrOut keeps a player still while it logs in or out.
func (g *game) logInOrOut(p *player, ticket client.Ticket, total *int) {
	p.waiting = true
	g.answers[ticket] = func(event client.Event) {
		p.waiting = false
		if refused, ok := event.(client.Refused); !ok {
			*total++
		} else if refused.Refusal.Code == api.Code_NOT_FOUND {
			g.forget(p)
		}
	}
}

func loot(me *client.Claim) {
	progress := me.State.Progress
	progress.Xp += 10 + rand.Int64N(40)
	progress.Level = uint32(1 + progress.Xp/xpPerLevel)
	me.Currencies[gold] += rand.Int64N(10)
	if items := slices.Collect(me.Items.All()); len(items) >= bagSize {
		pick(items).Count--
	} else {
		me.Items.Create(pick(drops), "").Durability = 100
	}
}

func (g *game) sell(me *client.Claim) {
	other := pick(g.players)
	buyer, items, price := g.host.Claimed(other.key), slices.Collect(me.Items.All()), 1+rand.Int64N(20)
	if buyer == nil || buyer == me || other.waiting || len(items) == 0 || buyer.Currencies[gold] < price {
		return
	}
	g.count(g.host.Transfer(client.Give(pick(items), buyer), client.Pay(buyer, me, gold, price)), &g.totals.trades)
}

func (g *game) mail(me *client.Claim) {
	friend, items := pick(g.players), slices.Collect(me.Items.All())
	if friend.key == me.Key() || len(items) == 0 {
		return
	}
	parcel := g.host.NewParcel()
	g.count(g.host.Transfer(
		client.Send(parcel, client.Parcel{From: me, To: friend.key, Label: "mail", Message: "Found this, and thought of you."}),
		client.Give(pick(items), parcel),
	), &g.totals.mailed)
}

// checkMail collects all that waits. Each parcel brings news of its own, so the player stays
// at the mailbox until it is done: a second look meanwhile would find the same parcels.
func (g *game) checkMail(p *player, me *client.Claim) {
	p.waiting, p.hasMail = true, false
	g.answers[g.host.ListParcels(&api.ListParcelsRequest{Recipient: me.Key()})] = func(event client.Event) {
		listed, _ := event.(client.Listed)
		left := len(listed.List)
		p.waiting = left > 0
		for _, parcel := range listed.List {
			g.answers[g.host.Transfer(client.Collect(client.Key(parcel.Key), me, nil, nil))] = func(event client.Event) {
				left--
				p.waiting = left > 0
				if _, collected := event.(client.Transferred); collected {
					g.totals.collected++
				}
			}
		}
	}
}
