package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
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
	zone  *zone
	claim *client.Claim
	items []*client.Item
	want  tally
}

func (c *holder) rest() { c.zone.idle = append(c.zone.idle, c) }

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
	c := g.takeIdle()
	c.change()
	return c.claim.Save(), func(client.Event) error {
		c.rest()
		return nil
	}
}

func (g *game) load() (client.Ticket, func(client.Event) error) {
	c := g.takeIdle()
	return c.zone.Load(c.key), func(event client.Event) error {
		c.rest()
		data := event.(client.Loaded).Snapshot.GetData()
		if state := data.GetState(); len(data.GetItems()) != len(c.items) || len(state.GetSkillGroups()) != skillGroups || len(state.GetPets()) != pets {
			return fmt.Errorf("character %d did not load whole", c.key)
		}
		return nil
	}
}

func (g *game) trade() (client.Ticket, func(client.Event) error) {
	seller := g.takeIdle()
	buyer := takeRandom(&seller.zone.idle)
	if len(seller.items) == 0 {
		seller, buyer = buyer, seller
	}
	if len(seller.items) == 0 {
		seller.rest()
		buyer.rest()
		return g.trade()
	}
	item := takeRandom(&seller.items)
	id := item.ID()
	recordSale(seller, buyer, fingerprintOf(item))
	ticket := seller.zone.Transfer(
		client.Give(item, client.Place{Party: buyer.claim, Slot: item.Slot()}),
		client.Pay(buyer.claim, seller.claim, gold, price))
	return ticket, func(client.Event) error {
		seller.rest()
		buyer.rest()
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

// handOffs moves characters to the next host, one at a time, each with a last change.
func (g *game) handOffs(ctx context.Context) (*Latency, error) {
	var latencies []time.Duration
	for start := time.Now(); len(latencies) == 0 || time.Since(start) < g.Phase; {
		c, began := g.takeIdle(), time.Now()
		c.change()
		next := g.zones[(slices.Index(g.zones, c.zone)+1)%len(g.zones)]
		_, err := g.each(ctx, 2, 1, func(step int) client.Ticket {
			if step == 0 {
				return c.claim.HandOff(next.ID(), 0)
			}
			return next.Claim(c.key)
		}, func(_ int, event client.Event) {
			if claimed, ok := event.(client.Claimed); ok {
				c.zone, c.claim, c.items = next, claimed.Claim, slices.Collect(claimed.Claim.Items.All())
			}
		})
		if err != nil {
			return nil, err
		}
		c.rest()
		latencies = append(latencies, time.Since(began))
	}
	return new(summarize(latencies)), nil
}

// stayOnline leaves the saving to the client. The characters take turns to change, each once in the save interval.
func (g *game) stayOnline(ctx context.Context) (*Online, error) {
	for _, c := range g.characters {
		c.claim.SetSaveInterval(g.SaveInterval)
	}
	backlog := func() (unanswered int) {
		for _, z := range g.zones {
			unanswered += z.Pending()
		}
		return unanswered
	}
	online := &Online{}
	var latencies []time.Duration
	start := time.Now()
	for changes := 0; time.Since(start) < g.Online; online.PeakBacklog = max(online.PeakBacklog, backlog()) {
		for due := time.Since(start).Seconds() / g.SaveInterval.Seconds() * float64(len(g.characters)); float64(changes) < due; changes++ {
			g.characters[changes%len(g.characters)].change()
		}
		err := g.await(ctx, func(event client.Event) error {
			if saved, ok := event.(client.Saved); ok {
				latencies = append(latencies, saved.Took)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	online.FinalBacklog = backlog()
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
