package tests

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// pollEvery paces the waits for what sends no event.
const pollEvery = 5 * time.Millisecond

// A zone is a host that makes plain calls to one node, and never resends.
type zone struct {
	api.StateServiceClient
	t    *testing.T
	conn *connect.Client
	host int64
}

func joinZone(t *testing.T, addr, key string) *zone {
	conn := servertest.Dial(t, addr, key)
	host, err := api.NewHostServiceClient(conn).RegisterHost(t.Context(), &api.RegisterHostRequest{Name: "zone"})
	require.NoError(t, err)
	return &zone{api.NewStateServiceClient(conn), t, conn, host.Host}
}

func (z *zone) ok(answer *api.Answer, err error) *api.Answer {
	z.t.Helper()
	require.NoError(z.t, err)
	return answer
}

func (z *zone) refused(code api.Code) func(*api.Answer, error) {
	return func(_ *api.Answer, err error) {
		z.t.Helper()
		require.Equal(z.t, code.String(), api.RefusalOf(err).GetCode().String(), "%v", err)
	}
}

func (z *zone) newAccount() int64 {
	account, err := api.NewAccountServiceClient(z.conn).CreateAccount(z.t.Context(), &api.CreateAccountRequest{Username: "u" + rand.Text()})
	require.NoError(z.t, err)
	return account.Id
}

var heroes atomic.Int64

func (z *zone) newCharacter(account int64) int64 {
	return z.ok(z.CreateCharacter(z.t.Context(), &api.CreateCharacterRequest{Account: account, Name: fmt.Sprint("Hero", heroes.Add(1))})).Key
}

// play claims a character, and returns a maker of saves whose gold is their version.
func (z *zone) play(character int64) func(version int64) *api.SaveRequest {
	epoch := z.ok(z.Claim(z.t.Context(), &api.ClaimRequest{Host: z.host, Key: character})).Epoch
	return func(version int64) *api.SaveRequest {
		return &api.SaveRequest{Key: character, Host: z.host, Epoch: epoch, Version: version, Data: &api.Data{Currencies: map[string]int64{"gold": version}}}
	}
}

func (z *zone) gold(key int64) int64 {
	z.t.Helper()
	return z.ok(z.Load(z.t.Context(), &api.LoadRequest{Key: key})).Snapshot.Data.Currencies["gold"]
}

func mintGold(to, amount int64) *api.TransferRequest {
	mint := &api.Mint{To: to, Reason: "test", What: &api.Mint_Money{Money: &api.Money{Currency: "gold", Amount: amount}}}
	return &api.TransferRequest{Operation: uuid.Must(uuid.NewV7()).String(), Moves: []*api.Move{{Move: &api.Move_Mint{Mint: mint}}}}
}

// A crowd is players who each save their character and mint one gold for their account, over and over.
type crowd struct {
	zone    *zone
	rounds  map[[2]int64]*atomic.Int64 // confirmed, by account and character
	ended   atomic.Bool
	playing sync.WaitGroup
}

func (z *zone) gather(players int) *crowd {
	c := &crowd{zone: z, rounds: map[[2]int64]*atomic.Int64{}}
	ctx, cancel := context.WithTimeout(z.t.Context(), patience)
	z.t.Cleanup(func() { cancel(); c.playing.Wait() })
	for range players {
		account, rounds := z.newAccount(), new(atomic.Int64)
		character := z.newCharacter(account)
		save := z.play(character)
		c.rounds[[2]int64{account, character}] = rounds
		c.playing.Go(func() {
			for ; !c.ended.Load(); rounds.Add(1) {
				_, err := z.Save(ctx, save(rounds.Load()+1))
				if err == nil {
					_, err = z.Transfer(ctx, mintGold(account, 1))
				}
				if !assert.NoError(z.t, err) {
					return
				}
			}
		})
	}
	return c
}

// advance waits until every player has had this many more rounds confirmed.
func (c *crowd) advance(more int64) {
	goals := map[*atomic.Int64]int64{}
	for _, rounds := range c.rounds {
		goals[rounds] = rounds.Load() + more
	}
	for rounds, goal := range goals {
		require.Eventually(c.zone.t, func() bool { return rounds.Load() >= goal }, patience, pollEvery)
	}
}

// disperse stops the players, and checks that each confirmed round is stored exactly once.
func (c *crowd) disperse() {
	c.ended.Store(true)
	c.playing.Wait()
	for keys, rounds := range c.rounds {
		for _, key := range keys {
			assert.Equal(c.zone.t, rounds.Load(), c.zone.gold(key))
		}
	}
}

// succeed runs a command that must succeed, and returns all that it printed.
func (e env) succeed(t testing.TB, args ...string) string {
	t.Helper()
	output, err := e.run(t, args...)
	require.NoError(t, err, output)
	return output
}

// fail runs a command that must fail with this advice.
func (e env) fail(t testing.TB, advice string, args ...string) {
	t.Helper()
	p := start(t, e.command(t, args...))
	require.Error(t, p.wait(), p.text())
	require.Contains(t, p.text(), advice)
}
