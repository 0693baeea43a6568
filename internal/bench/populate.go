package bench

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

const (
	gold         = "gold"
	startingGold = 100_000_000
	skillGroups  = 6
	pets         = 2
)

// populate gives each character an account of its own, as players have.
func (g *game) populate(ctx context.Context) error {
	keys := make([]int64, g.Characters)
	created := func(i int, event client.Event) { keys[i] = event.(client.Created).Key }
	_, err := g.each(ctx, g.Characters, 64, func(i int) client.Ticket {
		return g.host.CreateAccount(&api.CreateAccountRequest{Username: fmt.Sprint("bench", i)})
	}, created)
	if err != nil {
		return err
	}
	_, err = g.each(ctx, g.Characters, max(1, 20_000/g.Items), func(i int) client.Ticket {
		return g.host.CreateCharacter(keys[i], fmt.Sprint("Bench", i), startingData(i, g.Items))
	}, created)
	for _, key := range keys {
		g.characters = append(g.characters, &holder{key: key})
	}
	return err
}

func startingData(character, items int) *api.Data {
	state := &api.State{SkillGroups: map[string]*api.SkillGroup{}, Pets: map[string]*api.Pet{}}
	for i := range skillGroups {
		state.SkillGroups[fmt.Sprint("skill", i)] = &api.SkillGroup{Xp: 1}
	}
	for i := range pets {
		state.Pets[fmt.Sprint("pet", i)] = &api.Pet{Name: "p"}
	}
	data := &api.Data{State: state, Currencies: map[string]int64{gold: startingGold}}
	for i := range items {
		// No two items have one slot, so each can keep its own wherever it is traded to.
		n := character*items + i
		data.Items = append(data.Items, &api.Item{Slot: fmt.Sprint(n), Definition: fmt.Sprint("item", n%977), Count: 1})
	}
	return data
}

// logIn claims every character at once.
func (g *game) logIn(ctx context.Context) (*Login, error) {
	start := time.Now()
	latencies, err := g.each(ctx, g.Characters, g.Characters,
		func(i int) client.Ticket { return g.host.Claim(g.characters[i].key) },
		func(i int, event client.Event) { g.characters[i].claim = event.(client.Claimed).Claim })
	if err != nil {
		return nil, fmt.Errorf("login: %w", err)
	}
	login := &Login{Seconds: time.Since(start).Round(time.Millisecond).Seconds(), Latency: summarize(latencies)}
	for _, c := range g.characters {
		if c.items = slices.Collect(c.claim.Items.All()); len(c.items) != g.Items {
			return nil, fmt.Errorf("login: character %d came with %d items, not %d", c.key, len(c.items), g.Items)
		}
		c.want.gold = startingGold
		for _, item := range c.items {
			c.want.items += fingerprintOf(item)
		}
	}
	g.idle = slices.Clone(g.characters)
	return login, nil
}
