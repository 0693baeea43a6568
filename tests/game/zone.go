package game

import (
	"context"
	"errors"
	"log"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/tests/checker"
)

const tick = 10 * time.Millisecond

// A zone is a game server that uses the Go client.
type zone struct {
	*server
	random  *rand.Rand
	host    *client.Host
	board   *checker.File[notice]
	peers   []int64 // the hosts that announced themselves last
	players []*player
	asked   map[client.Ticket]request
	joining int

	// A barterer's latest request for its world key.
	groundClaim client.Ticket
}

// A notice announces a host, or with a key tells that host of a handoff.
type notice struct{ Host, Key int64 }

// A request is what the zone remembers until the answer.
type request struct {
	player   *player
	step     int64
	transfer int64
	claim    bool
	then     func(client.Event)
}

func playWithClient(open context.Context, s *server) {
	host := must(client.Connect(context.Background(), client.Options{
		Addrs: s.Addrs, Key: s.Key, Name: "zone-" + text(s.Number), Timeout: timeout,
		SaveInterval: 300 * time.Millisecond, NotGoods: []string{Mark}, Log: slog.New(slog.DiscardHandler),
	}))
	z := &zone{server: s, random: s.random(0), host: host, board: must(checker.Open[notice](s.Board)), asked: map[client.Ticket]request{}}
	check(z.board.Append(notice{Host: host.ID()}))
	for ticks := time.Tick(tick); open.Err() == nil; <-ticks {
		z.poll()
		check(z.board.CatchUp(z.read))
		for range min(z.Population-len(z.players)-z.joining, 10) {
			z.claim(pick(z.random, z.Characters))
		}
		if z.Role == Barterer {
			z.barter()
			continue
		}
		for _, p := range z.players {
			if p.mayAct() && z.random.IntN(2) == 0 {
				z.act(p)
			}
		}
	}
	// A claim that was lost is unsaved, through no fault of nexus.
	if err := host.Close(context.Background()); err != nil && !errors.As(err, new(*client.UnsavedError)) {
		log.Panic(err)
	}
	z.poll()
	z.poll() // the refusals of what the last answers led to
	if len(z.asked) > 0 {
		log.Panicf("%d requests got no event", len(z.asked))
	}
}

func (z *zone) read(n notice) {
	switch {
	case n.Key == 0 && n.Host != z.host.ID():
		z.peers = append(z.peers[max(len(z.peers)-1, 0):], n.Host)
	case n.Key != 0 && n.Host == z.host.ID():
		z.claim(n.Key)
	}
}

func (z *zone) claim(key int64) {
	if z.host.Claimed(key) == nil {
		z.joining++
		z.asked[z.host.Claim(key)] = request{claim: true}
	}
}

func (z *zone) ask(ticket client.Ticket, r request) {
	if _, shared := z.asked[ticket]; !shared {
		r.player.unanswered++
	}
	z.asked[ticket] = r
}

func (z *zone) poll() {
	for event := range z.host.Poll() {
		switch e := event.(type) {
		case client.Claimed:
			z.answered(e.Ticket, e)
			z.addPlayer(e.Claim)
		case client.Saved:
			z.saved(checker.Saved, z.answered(e.Ticket, e), e.Claim)
		case client.Released:
			z.saved(checker.Released, z.answered(e.Ticket, e), e.Claim)
		case client.Transferred:
			z.record(checker.Record{Kind: checker.Transferred, Transfer: z.answered(e.Ticket, e).transfer})
		case client.Loaded:
			z.answered(e.Ticket, e)
		case client.Listed:
			z.answered(e.Ticket, e)
		case client.Refused:
			z.record(checker.Record{Kind: checker.Refused, Transfer: z.answered(e.Ticket, e).transfer, Code: e.Refusal.Code.String()})
		case client.Registered:
			check(z.board.Append(notice{Host: e.Host}))
		}
	}
	z.players = slices.DeleteFunc(z.players, func(p *player) bool { return !p.Held() })
}

func (z *zone) answered(ticket client.Ticket, event client.Event) request {
	r := z.asked[ticket]
	delete(z.asked, ticket)
	if r.claim {
		z.joining--
	} else if r.player != nil {
		r.player.unanswered--
	}
	if _, refused := event.(client.Refused); !refused && r.then != nil {
		r.then(event)
	}
	return r
}

// saved records a save. That of an autosave, or of Close, has no known step.
func (z *zone) saved(kind checker.Kind, r request, c *client.Claim) {
	if r.player != nil {
		r.player.saved = max(r.player.saved, r.step)
	}
	z.record(checker.Record{Kind: kind, Session: stateOf(&api.Data{State: c.State, Components: c.Components}).Session, Step: r.step})
}

func (z *zone) addPlayer(c *client.Claim) {
	loaded := &api.Data{State: c.State, Currencies: c.Currencies, Components: c.Components}
	for item := range c.Items.All() {
		loaded.Items = append(loaded.Items, &api.Item{Id: item.ID(), Count: item.Count})
	}
	p := &player{Claim: c, session: z.next()}
	z.record(checker.Record{Kind: checker.Claimed, Key: c.Key(), Session: p.session, State: stateOf(loaded)})
	z.players = append(z.players, p)
	z.play(p, nil)
}
