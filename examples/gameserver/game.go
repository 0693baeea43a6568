package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

const usage = "commands: new NAME | login ID | walk NAME | loot NAME ITEM | sell NAME ITEM BUYER PRICE | show NAME | logout NAME"

type game struct {
	host    *client.Host
	out     io.Writer
	online  map[string]*client.Claim
	signUps map[client.Ticket]string // names that wait for their account
}

func (g *game) say(format string, args ...any) { fmt.Fprintf(g.out, format+"\n", args...) }

func nameOf(c *client.Claim) string { return c.About.GetCharacter().GetName() }

func (g *game) handle(event client.Event) {
	switch event := event.(type) {
	case client.Created:
		if name, ok := g.signUps[event.Ticket]; ok {
			g.host.CreateCharacter(event.Key, name, &api.Data{Currencies: map[string]int64{"gold": 100}})
		} else {
			g.host.Claim(event.Key)
		}
	case client.Claimed:
		g.online[nameOf(event.Claim)] = event.Claim
		g.say("%s is online, with the id %d", nameOf(event.Claim), event.Claim.Key())
	case client.Transferred:
		g.say("sold")
	case client.Released:
		g.say("%s is saved and offline", nameOf(event.Claim))
	case client.Refused:
		g.say("refused: %v", event.Refusal)
	case client.Kicked:
		g.logOut(event.Claim)
	case client.Lost:
		delete(g.online, nameOf(event.Claim))
		g.say("%s was disconnected: %v", nameOf(event.Claim), event.Reason)
	}
	delete(g.signUps, client.TicketOf(event))
}

func (g *game) obey(command string) {
	var name, item, buyer string
	var number int64
	is := func(format string, args ...any) bool {
		_, err := fmt.Sscanf(command, format, args...)
		return err == nil
	}
	switch {
	case is("new %s", &name):
		g.signUps[g.host.CreateAccount(&api.CreateAccountRequest{Username: name})] = name
	case is("login %d", &number):
		g.host.Claim(number)
	case is("walk %s", &name) && g.online[name] != nil:
		g.online[name].State.Position.X++ // Nothing to mark: the next autosave finds it.
	case is("loot %s %s", &name, &item) && g.online[name] != nil:
		g.online[name].Items.Create(item, "")
	case is("sell %s %s %s %d", &name, &item, &buyer, &number) && g.online[name] != nil && g.online[buyer] != nil:
		g.sell(g.online[name], item, g.online[buyer], number)
	case is("show %s", &name) && g.online[name] != nil:
		g.show(g.online[name])
	case is("logout %s", &name) && g.online[name] != nil:
		g.logOut(g.online[name])
	default:
		g.say("no such command, or that character is not online; %s", usage)
	}
}

func (g *game) sell(seller *client.Claim, definition string, buyer *client.Claim, price int64) {
	for item := range seller.Items.All() {
		if item.Definition == definition {
			// From here on, the item and the gold are out of reach until the answer comes.
			g.host.Transfer(client.Give(item, buyer), client.Pay(buyer, seller, "gold", price))
			return
		}
	}
	g.say("%s has no such item", nameOf(seller))
}

func (g *game) show(c *client.Claim) {
	var items []string
	for item := range c.Items.All() {
		items = append(items, item.Definition)
	}
	slices.Sort(items)
	g.say("%s is at %g with %d gold and %q", nameOf(c), c.State.Position.X, c.Currencies["gold"], items)
}

func (g *game) logOut(c *client.Claim) {
	delete(g.online, nameOf(c)) // What changes after the last snapshot is not saved.
	c.LogOut()
}
