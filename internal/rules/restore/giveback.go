package restore

import (
	"bytes"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/internal/rules"
)

// giveBack returns what is missing of one of the point's stacks, as far as its definition falls short.
func (s *stocktaking) giveBack(item *api.Item) {
	count := s.shortfall.upTo(item.Definition, s.missing[item.Id])
	s.withhold(item, s.missing[item.Id]-count)
	if count == 0 {
		return
	}
	s.shortfall.add(item.Definition, -count)
	goods, change := &adminapi.Goods{Item: item.Id, Asset: item.Definition, Amount: count}, &s.plan.Change
	list(&s.plan.Returned, goods)

	held := s.shelves.items[item.Id]
	if held != nil && held.Definition == item.Definition && bytes.Equal(held.Properties, item.Properties) && held.Count <= math.MaxInt64-count {
		goods.Note = "added to the stack"
		change.TopUps = append(change.TopUps, rules.TopUp{Item: item.Id, Count: count})
		return
	}
	back := proto.CloneOf(item)
	back.Count = count
	if s.Holders[item.Id] != 0 || s.departed[item.Id] {
		back.Id, goods.Note = 0, "as a new stack"
		change.TopUps = append(change.TopUps, rules.TopUp{Item: item.Id, Count: count, NewStack: back})
	} else {
		change.Mints = append(change.Mints, &api.Mint{What: &api.Mint_Item{Item: back}})
	}
	if !s.shelves.put(back) && back.Id != 0 {
		goods.Note = "left loose, since its place is taken or gone"
	}
}

// withhold lists what is missing of a stack while its definition is not. A save has put it into other stacks, for all that can be told.
func (s *stocktaking) withhold(item *api.Item, count int64) {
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
