package bench

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
)

const (
	gold         = "gold"
	startingGold = 100_000_000
	skillGroups  = 6
	pets         = 2
	loginsAtOnce = 10_000
)

// register stores an account for each character, as players have. It is not measured, so it writes straight to the database.
func register(ctx context.Context, db *repo.DB, count int) (ids []int64, err error) {
	accounts, wallets := make([]account.Account, count), make([]account.Wallet, count)
	for i := range accounts {
		accounts[i] = account.Account{Username: fmt.Sprint("bench", i), Role: account.Regular}
	}
	if err := db.Gorm(ctx).CreateInBatches(accounts, 1000).Error; err != nil {
		return nil, err
	}
	for i, a := range accounts {
		wallets[i].AccountID, ids = a.ID, append(ids, a.ID)
	}
	return ids, db.Gorm(ctx).CreateInBatches(wallets, 1000).Error
}

func (g *game) populate(ctx context.Context, accounts []int64) error {
	g.characters = make([]*holder, len(accounts))
	_, err := g.each(ctx, len(accounts), max(1, 20_000/g.Items),
		func(i int) client.Ticket {
			g.characters[i] = &holder{zone: g.zones[i%len(g.zones)]}
			return g.characters[i].zone.CreateCharacter(accounts[i], fmt.Sprint("Bench", i), startingData(i, g.Items))
		},
		func(i int, event client.Event) { g.characters[i].key = event.(client.Created).Key })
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

// logIn claims every character, many at once.
func (g *game) logIn(ctx context.Context) (*Login, error) {
	start := time.Now()
	latencies, err := g.each(ctx, g.Characters, loginsAtOnce,
		func(i int) client.Ticket { return g.characters[i].zone.Claim(g.characters[i].key) },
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
		c.rest()
		for _, item := range c.items {
			c.want.items += fingerprintOf(item)
		}
	}
	return login, nil
}
