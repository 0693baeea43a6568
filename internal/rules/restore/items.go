package restore

import (
	"bytes"
	"maps"
	"math"
	"slices"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/rules"
)

// An itemPlanner accounts for each of the point's stacks, and for each that the character has now.
type itemPlanner struct {
	Facts
	lineage
	plan      *Plan
	then      map[int64]*api.Item
	inventory *inventory
	missing   map[int64]int64 // of each of the point's stacks: what has neither left nor stayed
	shortfall tally[string]   // of each definition: what the character should have by the ledger, less what it has
	undoable  tally[int64]    // by stack
}

func (p *Plan) settleItems(f Facts) {
	s := itemPlanner{
		Facts: f, lineage: follow(f), plan: p, then: byID(f.Then.Items), inventory: newInventory(f.Now.Items),
		missing: map[int64]int64{}, shortfall: tally[string]{}, undoable: tally[int64]{},
	}
	for _, item := range f.Then.Items {
		s.missing[item.Id] = item.Count
		s.shortfall.add(item.Definition, item.Count)
	}
	for _, item := range f.Now.Items {
		s.shortfall.add(item.Definition, -item.Count)
	}
	for _, move := range f.Moves {
		if move.ItemID != 0 {
			s.shortfall.add(move.Asset, f.flow(move))
			s.undoable.add(stackOf(move), f.undoable(move))
		}
	}
	s.withholdDeparted()
	s.settleGains(s.countStayed())
	for _, item := range outermostFirst(f.Then.Items) {
		s.giveBack(item)
	}
}

// account explains up to count of a stack of the point, and returns how much needed explaining.
func (s *itemPlanner) account(origin, count int64) int64 {
	count = min(count, s.missing[origin])
	s.missing[origin] -= count
	return count
}

func (s *itemPlanner) withholdDeparted() {
	for _, stack := range slices.Sorted(maps.Keys(s.away)) {
		for _, share := range s.away[stack] {
			list(&s.plan.Withheld, &adminapi.Goods{
				Item: share.origin, Asset: s.then[share.origin].GetDefinition(), Amount: s.account(share.origin, share.count),
				Note: noteLeft, WentTo: share.wentTo, Stack: stack,
			})
		}
	}
	for _, item := range outermostFirst(s.Then.Items) {
		if holder := s.Holders[item.Id]; holder != 0 && holder != s.Character && !s.departed[item.Id] {
			count := s.account(item.Id, item.Count)
			s.shortfall.add(item.Definition, -count)
			list(&s.plan.Withheld, &adminapi.Goods{Item: item.Id, Asset: item.Definition, Amount: count, Note: "another key holds it", Stack: item.Id})
		}
	}
}

// A gain is the part of a present stack that is not from the point.
type gain struct{ count, given int64 }

func (s *itemPlanner) countStayed() map[int64]gain {
	gains := map[int64]gain{}
	for _, item := range outermostFirst(s.Now.Items) {
		g := gain{count: item.Count}
		for _, share := range s.home[item.Id] {
			if g.count -= s.account(share.origin, min(share.count, g.count)); share.origin == given {
				g.given = min(share.count, g.count)
			}
		}
		gains[item.Id] = g
	}
	return gains
}

// settleGains burns those that must go, contents before their containers, and lists the rest.
func (s *itemPlanner) settleGains(gains map[int64]gain) {
	// What may be burnt of a definition leaves the character what it should have, once the missing stacks are back.
	spare := tally[string]{}
	for definition := range s.shortfall {
		spare.add(definition, -s.shortfall.get(definition))
	}
	for id, item := range s.then {
		spare.add(item.Definition, s.missing[id])
	}
	for _, item := range slices.Backward(outermostFirst(s.Now.Items)) {
		g := gains[item.Id]
		burnt, note := spare.upTo(item.Definition, g.count-g.given), noteGained
		if !s.DropGains {
			burnt, note = s.undoable.upTo(item.Id, g.count-g.given), noteUndone
		}
		if burnt == item.Count && !s.inventory.remove(item) {
			list(&s.plan.Kept, &adminapi.Goods{Item: item.Id, Asset: item.Definition, Amount: g.count, Note: "it holds items that stay"})
			continue
		}
		if burnt > 0 {
			spare.add(item.Definition, -burnt)
			s.shortfall.add(item.Definition, burnt)
			list(&s.plan.Removed, &adminapi.Goods{Item: item.Id, Asset: item.Definition, Amount: burnt, Note: note})
			s.plan.Change.Burns = append(s.plan.Change.Burns, &api.Burn{What: &api.Burn_Item{Item: item.Id}, Count: burnt})
		}
		list(&s.plan.Kept, &adminapi.Goods{Item: item.Id, Asset: item.Definition, Amount: g.given, Note: "given to it since the point"})
		list(&s.plan.Kept, &adminapi.Goods{Item: item.Id, Asset: item.Definition, Amount: g.count - g.given - burnt, Note: noteGained})
	}
}

// giveBack returns what is missing of one of the point's stacks, as far as its definition falls short.
func (s *itemPlanner) giveBack(item *api.Item) {
	count := s.shortfall.upTo(item.Definition, s.missing[item.Id])
	s.withhold(item, s.missing[item.Id]-count)
	if count == 0 {
		return
	}
	s.shortfall.add(item.Definition, -count)
	goods, change := &adminapi.Goods{Item: item.Id, Asset: item.Definition, Amount: count}, &s.plan.Change
	list(&s.plan.Returned, goods)

	held := s.inventory.items[item.Id]
	if held != nil && held.Definition == item.Definition && bytes.Equal(held.Properties, item.Properties) && held.Count <= math.MaxInt64-count {
		goods.Note = "added to the stack"
		change.TopUps = append(change.TopUps, rules.TopUp{Item: item.Id, Count: count})
		return
	}
	back := item.CloneVT()
	back.Count = count
	if s.Holders[item.Id] != 0 || s.departed[item.Id] {
		back.Id, goods.Note = 0, "as a new stack"
		change.TopUps = append(change.TopUps, rules.TopUp{Item: item.Id, Count: count, NewStack: back})
	} else {
		change.Mints = append(change.Mints, &api.Mint{What: &api.Mint_Item{Item: back}})
	}
	if !s.inventory.put(back) && back.Id != 0 {
		goods.Note = "left loose, since its place is taken or gone"
	}
}

// withhold lists what is missing of a stack while its definition is not. A save has put it into other stacks, for all that can be told.
func (s *itemPlanner) withhold(item *api.Item, count int64) {
	for exits := s.untraced[item.Definition]; len(exits) > 0 && count > 0; {
		exit := &exits[0]
		amount := min(count, exit.Amount)
		list(&s.plan.Withheld, &adminapi.Goods{
			Item: item.Id, Asset: item.Definition, Amount: amount,
			Note: "as many of its kind left in another stack", WentTo: exit.TargetID, Stack: stackOf(*exit),
		})
		if count, exit.Amount = count-amount, exit.Amount-amount; exit.Amount == 0 {
			exits = exits[1:]
			s.untraced[item.Definition] = exits
		}
	}
	list(&s.plan.Withheld, &adminapi.Goods{Item: item.Id, Asset: item.Definition, Amount: count, Note: "as many of its kind are in other stacks"})
}
