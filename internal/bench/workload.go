package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/nexus/nexus/client"
)

const (
	itemsPerSave = 3
	price        = 5
)

// A holder is a character or the guild bank.
type holder struct {
	key   int64
	claim *client.Claim
	items []*client.Item
	want  tally
}

// takeRandom removes any one of a list, each as likely as the others.
func takeRandom[T any](list *[]T) T {
	i, last := rand.N(len(*list)), len(*list)-1
	taken := (*list)[i]
	(*list)[i], *list = (*list)[last], (*list)[:last]
	return taken
}

// change gives a character a fresh position, XP and money, and changes a few of its items.
func (c *holder) change() {
	c.want.x, c.want.y, c.want.z = rand.Float64(), rand.Float64(), rand.Float64()
	c.want.xp++
	c.want.gold += 1 + rand.Int64N(100)
	position := c.claim.State.Position
	position.X, position.Y, position.Z = c.want.x, c.want.y, c.want.z
	c.claim.State.Progress.Xp, c.claim.Currencies[gold] = c.want.xp, c.want.gold

	count := min(itemsPerSave, len(c.items))
	for _, item := range c.items[rand.N(len(c.items)-count+1):][:count] {
		c.want.items -= fingerprintOf(item)
		item.Count = 1 + rand.Int64N(99)
		item.Durability++
		c.want.items += fingerprintOf(item)
	}
}

func (g *game) save() (client.Ticket, func(client.Event) error) {
	c := takeRandom(&g.idle)
	c.change()
	return c.claim.Save(), func(client.Event) error {
		g.idle = append(g.idle, c)
		return nil
	}
}

func (g *game) load() (client.Ticket, func(client.Event) error) {
	c := takeRandom(&g.idle)
	return g.host.Load(c.key), func(event client.Event) error {
		g.idle = append(g.idle, c)
		data := event.(client.Loaded).Snapshot.GetData()
		if state := data.GetState(); len(data.GetItems()) != len(c.items) || len(state.GetSkillGroups()) != skillGroups || len(state.GetPets()) != pets {
			return fmt.Errorf("character %d did not load whole", c.key)
		}
		return nil
	}
}

func (g *game) trade() (client.Ticket, func(client.Event) error) {
	seller, buyer := takeRandom(&g.idle), takeRandom(&g.idle)
	if len(seller.items) == 0 {
		seller, buyer = buyer, seller
	}
	if len(seller.items) == 0 {
		g.idle = append(g.idle, seller, buyer)
		return g.trade()
	}
	item := takeRandom(&seller.items)
	id := item.ID()
	recordSale(seller, buyer, fingerprintOf(item))
	ticket := g.host.Transfer(
		client.Give(item, client.Place{Party: buyer.claim, Slot: item.Slot()}),
		client.Pay(buyer.claim, seller.claim, gold, price))
	return ticket, func(client.Event) error {
		g.idle = append(g.idle, seller, buyer)
		return buyer.receive(id)
	}
}

func recordSale(seller, buyer *holder, item uint64) {
	seller.want.items -= item
	buyer.want.items += item
	seller.want.gold += price
	buyer.want.gold -= price
}

func (c *holder) receive(id int64) error {
	item := c.claim.Items.Get(id)
	if item == nil {
		return fmt.Errorf("character %d did not receive item %d", c.key, id)
	}
	c.items = append(c.items, item)
	return nil
}

// stayOnline leaves the saving to the client. Each character changes again once it is saved.
func (g *game) stayOnline(ctx context.Context) (*Online, error) {
	byKey := make(map[int64]*holder, len(g.characters))
	for _, c := range g.characters {
		byKey[c.key] = c
		c.change()
	}
	for _, c := range g.characters {
		c.claim.SetSaveInterval(g.SaveInterval)
	}
	online := &Online{}
	var latencies []time.Duration
	start := time.Now()
	for time.Since(start) < g.Online {
		err := g.await(ctx, func(event client.Event) error {
			online.PeakBacklog = max(online.PeakBacklog, g.host.Pending())
			if saved, ok := event.(client.Saved); ok {
				latencies = append(latencies, saved.Took)
				byKey[saved.Claim.Key()].change()
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	online.FinalBacklog = g.host.Pending()
	online.PerSecond = int(float64(len(latencies)) / time.Since(start).Seconds())
	online.Latency = summarize(latencies)

	for _, c := range g.characters {
		c.claim.SetSaveInterval(never)
	}
	_, err := g.each(ctx, len(g.characters), windows[len(windows)-1],
		func(i int) client.Ticket { return g.characters[i].claim.Save() },
		func(int, client.Event) {})
	return online, err
}
