package game

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/google/uuid"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/tests/checker"
)

// careless is a game server that speaks the raw protocol, to any node, and saves during its transfers.
type careless struct {
	*server
	nodes []*connect.Client
	turn  atomic.Uint64
	host  int64
}

func playCarelessly(open context.Context, s *server) {
	c := &careless{server: s}
	for _, addr := range s.Addrs {
		node, _ := servertest.Connect(addr, s.Key, timeout)
		c.nodes = append(c.nodes, node)
	}
	registered, _ := call(c, api.NewHostServiceClient, api.HostServiceClient.RegisterHost, &api.RegisterHostRequest{Name: "careless"})
	c.host = registered.Host
	go func() {
		for range time.Tick(registered.Lease.AsDuration() / 3) {
			_, _ = call(c, api.NewHostServiceClient, api.HostServiceClient.Pulse, &api.PulseRequest{Host: c.host})
		}
	}()
	var players sync.WaitGroup
	for i := range s.Population {
		players.Go(func() {
			for random, ticks := s.random(i), time.Tick(5*tick); open.Err() == nil; <-ticks {
				c.visit(random)
			}
		})
	}
	players.Wait()
}

// call sends a request to one node after another, until it has an answer.
func call[Service, Request, Answer any](c *careless, service func(*connect.Client) Service,
	method func(Service, context.Context, Request) (Answer, error), request Request,
) (Answer, *api.Refusal) {
	for {
		ctx, cancel := context.WithTimeout(context.Background(), 2*timeout)
		answer, err := method(service(c.nodes[c.turn.Add(1)%uint64(len(c.nodes))]), ctx, request)
		cancel()
		if refusal := api.RefusalOf(err); err == nil || refusal != nil {
			return answer, refusal
		}
		time.Sleep(tick)
	}
}

// ask makes a call of the state service, and records its refusal or else the given record.
func ask[Request any](c *careless, method func(api.StateServiceClient, context.Context, Request) (*api.Answer, error),
	request Request, success func(*api.Answer) checker.Record, transfer int64,
) *api.Answer {
	answer, refusal := call(c, api.NewStateServiceClient, method, request)
	if refusal != nil {
		c.record(checker.Record{Kind: checker.Refused, Transfer: transfer, Code: "careless " + refusal.Code.String()})
		return nil
	}
	c.record(success(answer))
	return answer
}

func operation() string { return uuid.Must(uuid.NewV7()).String() }

// A visit is one session of the careless host.
type visit struct {
	*careless
	key, session, epoch, version, base, step, gold int64
}

func (c *careless) visit(random *rand.Rand) {
	v := &visit{careless: c, key: pick(random, c.Characters), session: c.next()}
	claimed := ask(c, api.StateServiceClient.Claim, &api.ClaimRequest{Operation: operation(), Host: c.host, Key: v.key},
		func(a *api.Answer) checker.Record {
			return checker.Record{Kind: checker.Claimed, Key: v.key, Session: v.session, State: stateOf(a.Snapshot.Data)}
		}, 0)
	if claimed == nil {
		return
	}
	v.epoch, v.gold = claimed.Epoch, claimed.Snapshot.GetData().GetCurrencies()[Gold]
	for range 1 + random.IntN(3) {
		v.payWhileSaving(pick(random, c.Banks), time.Duration(random.IntN(3))*time.Millisecond)
		ask(c, api.StateServiceClient.Load, &api.LoadRequest{Key: v.key}, func(a *api.Answer) checker.Record {
			return checker.Record{Kind: checker.Loaded, Key: v.key, State: stateOf(a.Snapshot.Data)}
		}, 0)
	}
	ask(c, api.StateServiceClient.Release, &api.ReleaseRequest{Operation: operation(), Save: v.loot()}, v.saved(checker.Released), 0)
}

// loot takes a step, and returns a snapshot.
func (v *visit) loot() *api.SaveRequest {
	v.record(checker.Record{Kind: checker.Played, Session: v.session, Goods: checker.Goods{checker.Gold: 5}})
	v.version, v.step, v.gold = v.version+1, v.step+1, v.gold+5
	return &api.SaveRequest{Key: v.key, Host: v.host, Epoch: v.epoch, Version: v.version, Base: v.base, Data: &api.Data{
		State:      &api.State{Position: &api.Position{Zone: text(v.session)}, Progress: &api.Progress{Xp: v.step}},
		Currencies: map[string]int64{Gold: v.gold},
	}}
}

func (v *visit) saved(kind checker.Kind) func(*api.Answer) checker.Record {
	return func(*api.Answer) checker.Record { return checker.Record{Kind: kind, Session: v.session, Step: v.step} }
}

// payWhileSaving races a payment with a later snapshot that still has the gold. At most one may commit.
func (v *visit) payWhileSaving(bank int64, headStart time.Duration) {
	const amount = 3
	id, carried := v.next(), v.loot()
	v.record(checker.Record{Kind: checker.Offered, Transfer: id, Shares: []checker.Share{
		{Key: v.key, Session: v.session, Step: v.step, Goods: checker.Goods{checker.Gold: -amount, checker.Stamps: 1}},
		{Key: bank, Goods: checker.Goods{checker.Gold: amount}},
	}})
	transfer := &api.TransferRequest{Operation: operation(), Saves: []*api.SaveRequest{carried}, Moves: []*api.Move{
		{Move: &api.Move_Pay{Pay: &api.Pay{From: v.key, To: bank, Currency: Gold, Amount: amount}}},
		{Move: &api.Move_Mint{Mint: &api.Mint{To: v.key, Reason: text(id), What: &api.Mint_Money{Money: &api.Money{Currency: Stamps, Amount: 1}}}}},
	}}
	paid := make(chan *api.Answer)
	go func() {
		paid <- ask(v.careless, api.StateServiceClient.Transfer, transfer, func(*api.Answer) checker.Record {
			return checker.Record{Kind: checker.Transferred, Transfer: id}
		}, id)
	}()
	time.Sleep(headStart)
	if ask(v.careless, api.StateServiceClient.Save, v.loot(), v.saved(checker.Saved), 0) != nil {
		v.base = v.version
	}
	if <-paid != nil {
		v.gold, v.base = v.gold-amount, max(v.base, carried.Version)
	}
}
