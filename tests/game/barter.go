package game

import (
	"slices"

	"github.com/nexus/nexus/tests/checker"
)

// ground is the world key on which a barterer's players drop things, and pick them up.
const ground = "ground"

// barter plays one tick with no Transfer. Most changes are left for the client to find.
func (z *zone) barter() {
	holdsGround := slices.ContainsFunc(z.players, func(p *player) bool { return p.State == nil })
	if _, waiting := z.asked[z.groundClaim]; !waiting && !holdsGround {
		z.joining++
		z.groundClaim = z.host.ClaimWorld(ground)
		z.asked[z.groundClaim] = request{claim: true}
	}
	moment := checker.Record{Kind: checker.Bartered, Host: z.host.ID()}
	for _, p := range z.players {
		switch roll, other := z.random.IntN(1000), pick(z.random, z.players); {
		case !p.mayAct():
		case roll < 100 && other != p && !other.leaving:
			moment.Shares = append(moment.Shares, z.give(p, other)...)
		case roll >= 995:
			z.leave(p)
		case roll >= 990:
			z.ask(p.Save(), request{player: p, step: p.step})
		}
	}
	if len(moment.Shares) > 0 {
		z.record(moment)
	}
}

// give hands over some gold, or a stack, or both. The stack is destroyed, and made anew.
func (z *zone) give(from, to *player) []checker.Share {
	gold := z.random.Int64N(1+min(from.Currencies[Gold], 30)) * z.random.Int64N(2)
	lost, gained := checker.Goods{}.Add(checker.Goods{checker.Gold: -gold}), checker.Goods{}.Add(checker.Goods{checker.Gold: gold})
	if items := slices.Collect(from.Items.All()); len(items) > 0 && z.random.IntN(2) == 0 {
		old := pick(z.random, items)
		made := to.Items.Create(old.Definition, "")
		made.Count, lost[old.ID()], gained[made.ID()] = old.Count, -old.Count, old.Count
		check(from.Items.Destroy(old))
	}
	from.advance(-gold)
	to.advance(gold)
	return []checker.Share{{Session: from.session, Goods: lost}, {Session: to.session, Goods: gained}}
}
