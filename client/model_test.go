package client_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/client"
	"github.com/nexus/nexus/internal/testkit/clienttest"
	"github.com/nexus/nexus/internal/testkit/relay"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo/recovery"
)

// An economy is hosts that play at random, beside a model that is plain bookkeeping.
type economy struct {
	*testing.T
	random     *rand.Rand
	hosts      []*clienttest.Game
	characters []int64
	bank       client.Key

	owned    map[int64]goods // by key, as of the answers that have been polled
	promised map[int64]goods // to transfers that are unanswered
	leaving  map[*client.Claim]bool
	answers  map[client.Ticket]func(client.Event)
	commits  int
}

// A flow is goods going from one key to another.
type flow struct {
	from, to int64
	goods    goods
}

func account(books map[int64]goods, key int64) goods {
	if books[key] == nil {
		books[key] = goods{}
	}
	return books[key]
}

func TestRandomPlayOnManyHostsAccountsForEveryItemAndCoin(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			first := startNode(t)
			second := servertest.Start(t, servertest.Like(first))
			networks := []*relay.Relay{relay.To(t, first.Addr), relay.To(t, second.Addr)}
			e := newEconomy(t, seed, first, networks)
			for step := range 4000 {
				g := choose(e, e.hosts)
				if e.act(g); step%500 == 499 {
					choose(e, networks).Cut()
				}
				if e.random.IntN(4) == 0 || g.Pending() > 8 {
					e.poll(g)
				}
			}
			for _, g := range e.hosts {
				require.NoError(t, g.Close(patiently(t)))
				for range 2 { // What the first events lead to is refused in turn.
					for event := range g.Poll() {
						e.handle(event)
					}
				}
			}
			require.Greater(t, e.commits, 200)
			e.audit(first)
		})
	}
}

func newEconomy(t *testing.T, seed uint64, node *servertest.Node, networks []*relay.Relay) *economy {
	e := &economy{
		T: t, random: rand.New(rand.NewPCG(seed, 0)), owned: map[int64]goods{}, promised: map[int64]goods{},
		leaving: map[*client.Claim]bool{}, answers: map[client.Ticket]func(client.Event){},
	}
	setup := clienttest.Connect(t, node)
	for range 12 {
		key := setup.NewCharacter(&api.Data{Currencies: goods{gold: 100}})
		e.characters, e.owned[key] = append(e.characters, key), goods{gold: 100}
	}
	e.bank = client.Key(created(setup, setup.CreateGuild("Bankers", e.characters[0], "founder")).Key)
	for i := range 4 {
		e.hosts = append(e.hosts, clienttest.Connect(t, node, via(networks[i%2].Addr, networks[1-i%2].Addr),
			func(o *client.Options) { o.SaveInterval, o.GoodsInterval = 50*time.Millisecond, 20*time.Millisecond }))
	}
	return e
}

func choose[T any](e *economy, from []T) (chosen T) {
	if len(from) == 0 {
		return chosen
	}
	return from[e.random.IntN(len(from))]
}

// poll takes some events, often not all, and waits only if the host is far behind.
func (e *economy) poll(g *clienttest.Game) {
	if g.Pending() > 8 {
		e.handle(clienttest.Next[client.Event](g))
	}
	for event := range g.Poll() {
		if e.handle(event); e.random.IntN(3) == 0 {
			break
		}
	}
	if g.Unpolled() > 0 {
		return
	}
	// One that is logging out is left out: another host may be playing it already.
	for _, c := range e.playing(g) {
		require.Equal(e, goods{}.add(e.owned[c.Key()], 1).add(e.promised[c.Key()], -1), goodsOf(c), "what %d may use", c.Key())
	}
}

func (e *economy) handle(event client.Event) {
	switch event := event.(type) {
	case client.Lost:
		require.Fail(e, "a claim was lost", event.Reason.Error())
	case client.Refused:
		if event.Claim != nil && event.Claim.Held() {
			require.Fail(e, "a save was refused", event.Refusal.Error())
		}
	}
	if answered := e.answers[client.TicketOf(event)]; answered != nil {
		delete(e.answers, client.TicketOf(event))
		answered(event)
	}
}

// transfer books the flows when the moves commit.
func (e *economy) transfer(g *clienttest.Game, flows []flow, moves ...client.Move) {
	promise := func(sign int64, flows []flow) {
		for _, f := range flows {
			account(e.promised, f.from).add(f.goods, sign)
		}
	}
	// Only a claim sets anything aside, and only if the client takes the transfer on.
	var aside []flow
	before := map[int64]goods{}
	for _, f := range flows {
		if c := g.Claimed(f.from); c != nil {
			aside, before[f.from] = append(aside, f), goodsOf(c)
		}
	}
	ticket := g.Transfer(moves...)
	untouched := len(aside) > 0 && len(goodsOf(g.Claimed(aside[0].from)).add(before[aside[0].from], -1)) == 0
	if untouched {
		aside = nil
	}
	promise(1, aside)
	e.answers[ticket] = func(event client.Event) {
		promise(-1, aside)
		if _, ok := event.(client.Transferred); !ok {
			return
		}
		require.False(e, untouched, "a transfer that set nothing aside has committed")
		e.commits++
		for _, f := range flows {
			account(e.owned, f.from).add(f.goods, -1)
			account(e.owned, f.to).add(f.goods, 1)
		}
	}
}

func (e *economy) audit(node *servertest.Node) {
	require.Empty(e, e.answers, "every ticket gets its event")
	auditor := clienttest.Connect(e, node)
	for key, want := range e.owned {
		event, _ := clienttest.Await[client.Event](auditor, auditor.Load(key)).(client.Loaded) // A collected parcel is gone.
		require.Equal(e, want, goodsIn(event.Snapshot.GetData()), "what %d holds", key)
	}
	faults, err := recovery.Verify(e.Context(), node.DB)
	require.NoError(e, err)
	require.Empty(e, faults)
}

func (e *economy) playing(g *clienttest.Game) (claims []*client.Claim) {
	for _, key := range e.characters {
		if c := g.Claimed(key); c != nil && !e.leaving[c] {
			claims = append(claims, c)
		}
	}
	return claims
}

func (e *economy) anyItem(c *client.Claim) *client.Item {
	return choose(e, slices.Collect(c.Items.All()))
}
