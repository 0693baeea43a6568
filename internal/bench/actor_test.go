package bench

import (
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// An actor speaks the raw protocol for one character. It has an offline alt to deal with, who leads a guild.
type actor struct {
	host, account, key, alt, guild, parcel int64
	epoch, version, lastID                 int64
	size                                   int
	items                                  []*api.Item
	last                                   *api.Answer
}

func newActors(t testing.TB, node *servertest.Node, host int64, send sender, count, items int) (actors []*actor) {
	conn := node.Client(t)
	hosts, accounts := api.NewHostServiceClient(conn), api.NewAccountServiceClient(conn)
	for range count {
		ids, err := hosts.TakeIds(t.Context(), &api.TakeIdsRequest{Count: 100_000})
		require.NoError(t, err)
		a := &actor{host: host, lastID: ids.First - 1, size: items}
		account, err := accounts.CreateAccount(t.Context(), &api.CreateAccountRequest{Username: a.newName()})
		require.NoError(t, err)
		a.account, actors = account.Id, append(actors, a)
	}
	perform(t, send, actors, (*actor).create,
		func(a *actor) proto.Message {
			a.alt = a.last.Key
			return &api.CreateGuildRequest{Name: a.newName(), Founder: a.alt, Rank: "leader"}
		},
		func(a *actor) proto.Message {
			a.guild = a.last.Key
			return a.create()
		},
		func(a *actor) proto.Message {
			a.key = a.last.Key
			return &api.ClaimRequest{Host: a.host, Key: a.key}
		})
	return actors
}

func (a *actor) hear(answer *api.Answer) {
	if a.last = answer; answer.GetEpoch() != 0 {
		a.epoch, a.version, a.items = answer.Epoch, 0, answer.Snapshot.Data.Items
	}
}

func (a *actor) newID() int64 {
	a.lastID++
	return a.lastID
}

func (a *actor) newName() string { return fmt.Sprint("N", a.newID()) }

func (a *actor) create() proto.Message {
	return &api.CreateCharacterRequest{Account: a.account, Name: a.newName(), Data: startingData(0, a.size)}
}

func (a *actor) play(items int) *api.Data {
	for _, item := range a.items[:items] {
		item.Durability++
	}
	state := &api.State{Position: &api.Position{X: float64(a.version)}, Progress: &api.Progress{Xp: a.version}}
	return &api.Data{State: state, Currencies: map[string]int64{gold: startingGold + a.version}, Items: a.items[:items]}
}

func (a *actor) stamp(data *api.Data) *api.SaveRequest {
	a.version++
	return &api.SaveRequest{Key: a.key, Host: a.host, Epoch: a.epoch, Version: a.version, Base: a.version - 1, Data: data}
}

func (a *actor) transfer(moves ...*api.Move) proto.Message {
	return &api.TransferRequest{Operation: uuid.Must(uuid.NewV7()).String(), Saves: []*api.SaveRequest{a.stamp(nil)}, Moves: moves}
}

func (a *actor) give(from, to int64) *api.Move {
	item, place := a.items[0], &api.Place{Key: to}
	if to == a.key {
		place.Slot = item.Slot
	}
	return &api.Move{Move: &api.Move_Item{Item: &api.MoveItem{Item: item.Id, From: from, To: place}}}
}

func pay(from, to int64) *api.Move {
	return &api.Move{Move: &api.Move_Pay{Pay: &api.Pay{From: from, To: to, Currency: gold, Amount: price}}}
}

// journal is 64 KiB of what a game might keep: JSON, which compresses to about half.
var journal = func() (text []byte) {
	for len(text) < 64<<10 {
		text = fmt.Appendf(text, `{"quest":%q,"step":%d,"done":false},`, rand.Text()[:10], len(text))
	}
	return text[:64<<10]
}()
