package demo

import (
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
)

// characterKeys is stored on a world key, which is how the demo finds its characters after a restart.
var characterKeys = client.Component[[]int64]{Name: "cast", Version: 1}

// recruit claims the roster, and then adds one character at a time until it is full.
func (g *game) recruit() {
	switch {
	case g.recruiting:
	case g.roster == nil || !g.roster.Held():
		g.step(g.host.ClaimWorld("demo"), func(event client.Event) { g.readRoster(event.(client.Claimed).Claim) })
	case len(g.players) < population:
		name := inventName()
		g.step(g.host.CreateAccount(&api.CreateAccountRequest{Username: "demo-" + strings.ToLower(name)}), func(event client.Event) {
			g.step(g.host.CreateCharacter(event.(client.Created).Key, name, startingData()), func(event client.Event) {
				g.players = append(g.players, &player{key: event.(client.Created).Key})
				g.writeRoster()
			})
		})
	}
}

// step goes on if the request succeeds. After a refusal, a later tick starts again.
func (g *game) step(ticket client.Ticket, next func(client.Event)) {
	g.recruiting = true
	g.answers[ticket] = func(event client.Event) {
		g.recruiting = false
		if _, refused := event.(client.Refused); !refused {
			next(event)
		}
	}
}

func (g *game) readRoster(roster *client.Claim) {
	keys, err := characterKeys.Get(roster.Components)
	if err != nil {
		g.log.Warn("the demo starts afresh", "error", err)
	}
	g.roster, g.players = roster, nil
	for _, key := range keys {
		g.players = append(g.players, &player{key: key})
	}
}

func (g *game) writeRoster() {
	keys := make([]int64, len(g.players))
	for i, p := range g.players {
		keys[i] = p.key
	}
	_ = characterKeys.Set(g.roster.Components, keys) // Numbers always marshal.
	g.roster.Save()
}

// forget forgets a player whose character an operator has deleted.
func (g *game) forget(p *player) {
	g.players = slices.DeleteFunc(g.players, func(other *player) bool { return other == p })
	g.writeRoster()
}

func inventName() string {
	var name []rune
	for range 4 {
		name = append(name, pick([]rune("bdfgklmnrstvz")), pick([]rune("aeiou")))
	}
	name[0] = unicode.ToUpper(name[0])
	return string(name)
}

func pick[T any](from []T) T { return from[rand.N(len(from))] }

func startingData() *api.Data {
	return &api.Data{
		State: &api.State{
			Progress: &api.Progress{Level: 1},
			Position: &api.Position{Zone: "harbour"},
			Class:    &api.Class{Primary: pick([]string{"warrior", "ranger", "mage"})},
		},
		Currencies: map[string]int64{gold: 100},
		Items:      []*api.Item{{Definition: "rusty sword", Slot: "hand", Count: 1, Durability: 100}},
	}
}
