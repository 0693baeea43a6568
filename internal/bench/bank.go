package bench

import (
	"context"

	"github.com/nexus/nexus/client"
)

// bankStock is how many items the bank keeps before it starts to hand them out.
const bankStock = 100

// A deposit is an item that is known to be in the bank.
type deposit struct {
	id          int64
	slot        string
	fingerprint uint64
}

func (g *game) openBank(ctx context.Context) error {
	bank := &holder{want: tally{gold: startingGold}}
	_, err := g.each(ctx, 1, 1,
		func(int) client.Ticket { return g.zones[0].CreateGuild("Bench", g.characters[0].key, "founder") },
		func(_ int, event client.Event) { bank.key = event.(client.Created).Key })
	if err != nil {
		return err
	}
	g.bank = bank
	_, err = g.each(ctx, 1, 1,
		func(int) client.Ticket {
			return g.zones[0].Transfer(client.Mint(client.Key(bank.key), gold, startingGold, "bench"))
		},
		func(int, client.Event) {})
	return err
}

// useBank is a trade whose other side is always the one guild bank.
func (g *game) useBank() (client.Ticket, func(client.Event) error) {
	c := g.takeIdle()
	switch {
	case len(g.deposits) > bankStock || len(g.deposits) > 0 && len(c.items) == 0:
		return g.withdraw(c)
	case len(c.items) > 0:
		return g.deposit(c)
	}
	c.rest()
	return g.useBank()
}

func (g *game) deposit(c *holder) (client.Ticket, func(client.Event) error) {
	bank, item := client.Key(g.bank.key), takeRandom(&c.items)
	d := deposit{item.ID(), item.Slot(), fingerprintOf(item)}
	recordSale(c, g.bank, d.fingerprint)
	ticket := c.zone.Transfer(client.Give(item, client.Place{Party: bank, Slot: d.slot}), client.Pay(bank, c.claim, gold, price))
	return ticket, func(client.Event) error {
		c.rest()
		g.deposits = append(g.deposits, d)
		return nil
	}
}

func (g *game) withdraw(c *holder) (client.Ticket, func(client.Event) error) {
	bank, d := client.Key(g.bank.key), takeRandom(&g.deposits)
	recordSale(g.bank, c, d.fingerprint)
	ticket := c.zone.Transfer(
		client.Give(client.ItemOf(bank, d.id), client.Place{Party: c.claim, Slot: d.slot}),
		client.Pay(c.claim, bank, gold, price))
	return ticket, func(client.Event) error {
		c.rest()
		return c.receive(d.id)
	}
}
