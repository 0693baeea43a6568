package admin_test

import (
	"fmt"
	"maps"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/repo/recovery"
)

// ids takes a block, and returns its first id.
func (r *testRealm) ids() int64 { return must(r.db.TakeIDs(r.ctx, 100))(r.t) }

// stranger creates a character on an account of its own.
func (r *testRealm) stranger(name string) int64 {
	owner := must(r.signOn.CreateAccount(r.ctx, &api.CreateAccountRequest{Username: "owner-of-" + name}))(r.t).Id
	return must(r.game.CreateCharacter(r.ctx, &api.CreateCharacterRequest{Account: owner, Name: name}))(r.t).Key
}

// play logs Hero in, and out again with a save.
func (r *testRealm) play(data *api.Data, destroyed ...int64) {
	save := r.claim()
	save.Data, save.Removed = data, &api.Removed{Items: destroyed}
	must(r.game.Release(r.ctx, &api.ReleaseRequest{Save: save}))(r.t)
}

func (r *testRealm) points() []*adminapi.Point {
	return must(r.ListPoints(r.ctx, &adminapi.ListPointsRequest{Character: fmt.Sprint("id:", r.hero)}))(r.t).Points
}

// awaitPoints waits until Hero has so many points, and returns the newest.
func (r *testRealm) awaitPoints(count int) int64 {
	require.Eventually(r.t, func() bool { return len(r.points()) >= count }, patience, glance)
	require.Len(r.t, r.points(), count)
	return r.points()[0].Id
}

func (r *testRealm) transfer(moves ...*api.Move) {
	must(r.game.Transfer(r.ctx, &api.TransferRequest{Operation: uuid.Must(uuid.NewV7()).String(), Moves: moves}))(r.t)
}

func (r *testRealm) load(key int64) *api.Data {
	return must(r.game.Load(r.ctx, &api.LoadRequest{Key: key}))(r.t).Snapshot.Data
}

// wealth sums what a key holds, by definition or currency.
func (r *testRealm) wealth(key int64) map[string]int64 {
	data, sums := r.load(key), map[string]int64{}
	maps.Copy(sums, data.Currencies)
	for _, item := range data.Items {
		sums[item.Definition] += item.Count
	}
	return sums
}

func (r *testRealm) verify() { require.Empty(r.t, must(recovery.Verify(r.ctx, r.db))(r.t)) }

func (r *testRealm) number(query string, args ...any) (n int64) {
	require.NoError(r.t, r.db.Gorm(r.ctx).Raw(query, args...).Scan(&n).Error)
	return n
}

func give(item, from, to int64) *api.Move {
	return &api.Move{Move: &api.Move_Item{Item: &api.MoveItem{Item: item, From: from, To: &api.Place{Key: to}}}}
}

func pay(gold, from, to int64) *api.Move {
	return &api.Move{Move: &api.Move_Pay{Pay: &api.Pay{From: from, To: to, Currency: "gold", Amount: gold}}}
}

func send(parcel *api.SendParcel) *api.Move {
	return &api.Move{Move: &api.Move_SendParcel{SendParcel: parcel}}
}

func collect(parcel, by int64) *api.Move {
	return &api.Move{Move: &api.Move_CollectParcel{CollectParcel: &api.CollectParcel{Parcel: parcel, By: by}}}
}

func gold(amount int64) map[string]int64 { return map[string]int64{"gold": amount} }
