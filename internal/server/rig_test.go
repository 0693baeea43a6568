package server_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo/recovery"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// A rig is one host that speaks the raw protocol to a node.
type rig struct {
	api.StateServiceClient
	t      testing.TB
	node   *servertest.Node
	conn   *connect.Client
	hosts  api.HostServiceClient
	host   int64
	lastID atomic.Int64
}

// newRig starts a node, and checks the stored world when the test ends.
func newRig(t *testing.T, tune ...func(*config.Config)) *rig {
	t.Parallel()
	r := join(t, servertest.Start(t, tune...))
	t.Cleanup(func() {
		faults, err := recovery.Verify(lasting(t), r.node.DB)
		assert.NoError(t, err)
		assert.Empty(t, faults)
	})
	return r
}

// join registers another host.
func join(t testing.TB, node *servertest.Node) *rig {
	conn := node.Client(t)
	r := &rig{StateServiceClient: api.NewStateServiceClient(conn), t: t, node: node, conn: conn, hosts: api.NewHostServiceClient(conn)}
	r.host = must(r.hosts.RegisterHost(t.Context(), &api.RegisterHostRequest{Name: "zone"}))(t).Host
	r.lastID.Store(must(r.hosts.TakeIds(t.Context(), &api.TakeIdsRequest{Count: 100_000}))(t).First - 1)
	return r
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func errOf[T any](_ T, err error) error { return err }

func op() string { return uuid.Must(uuid.NewV7()).String() }

func (r *rig) id() int64 { return r.lastID.Add(1) }

func (r *rig) sql() *gorm.DB { return r.node.DB.Gorm(lasting(r.t)) }

func (r *rig) exec(statement string, args ...any) {
	r.t.Helper()
	require.NoError(r.t, r.sql().Exec(statement, args...).Error)
}

func (r *rig) number(query string, args ...any) (n int64) {
	r.t.Helper()
	require.NoError(r.t, r.sql().Raw(query, args...).Scan(&n).Error)
	return n
}

// until polls for a change that sends no event.
func (r *rig) until(condition func() bool) {
	r.t.Helper()
	require.Eventually(r.t, condition, time.Minute, 5*time.Millisecond)
}

// lock holds a key's row from outside, until the returned function is called.
func (r *rig) lock(table string, id int64) (release func()) {
	tx := r.sql().Begin()
	require.NoError(r.t, tx.Exec(`SELECT FROM `+table+` WHERE id = ? FOR UPDATE`, id).Error)
	release = func() { tx.Rollback() }
	r.t.Cleanup(release)
	return release
}

func (r *rig) account() int64 {
	r.t.Helper()
	request := &api.CreateAccountRequest{Username: "u" + rand.Text()}
	return must(api.NewAccountServiceClient(r.conn).CreateAccount(r.t.Context(), request))(r.t).Id
}

// character makes one on an account of its own.
func (r *rig) character(data *api.Data) int64 {
	r.t.Helper()
	request := &api.CreateCharacterRequest{Account: r.account(), Name: fmt.Sprint("Hero", r.id()), Data: data}
	return must(r.CreateCharacter(r.t.Context(), request))(r.t).Key
}

func (r *rig) item(definition, slot string, count int64) *api.Item {
	return &api.Item{Id: r.id(), Definition: definition, Slot: slot, Count: count}
}

func (r *rig) inside(container *api.Item, definition, slot string) *api.Item {
	return &api.Item{Id: r.id(), Parent: container.Id, Definition: definition, Slot: slot, Count: 1}
}

func having(gold int64, items ...*api.Item) *api.Data {
	return &api.Data{Currencies: map[string]int64{"gold": gold}, Items: items}
}

func (r *rig) load(key int64) *api.Snapshot {
	r.t.Helper()
	return must(r.Load(r.t.Context(), &api.LoadRequest{Key: key}))(r.t).Snapshot
}

func (r *rig) gold(key int64) int64 { return r.load(key).Data.Currencies["gold"] }

func (r *rig) items(key int64) map[int64]*api.Item {
	items := map[int64]*api.Item{}
	for _, item := range r.load(key).Data.Items {
		items[item.Id] = item
	}
	return items
}

// An owner stamps the saves of one claim.
type owner struct {
	*rig
	key, epoch, version, base int64
}

func (r *rig) claim(key int64) *owner {
	r.t.Helper()
	return &owner{rig: r, key: key, epoch: must(r.Claim(r.t.Context(), &api.ClaimRequest{Host: r.host, Key: key}))(r.t).Epoch}
}

func (r *rig) player(data *api.Data) *owner { return r.claim(r.character(data)) }

func (o *owner) stamp(data *api.Data) *api.SaveRequest {
	o.version++
	return &api.SaveRequest{Key: o.key, Host: o.host, Epoch: o.epoch, Version: o.version, Base: o.base, Data: data}
}

func (o *owner) send(save *api.SaveRequest) error {
	_, err := o.Save(o.t.Context(), save)
	if err == nil {
		o.base = max(o.base, save.Version)
	}
	return err
}

func (o *owner) save(data *api.Data) error { return o.send(o.stamp(data)) }

func (o *owner) logout(data *api.Data) error {
	return errOf(o.Release(o.t.Context(), &api.ReleaseRequest{Save: o.stamp(data)}))
}

// trade sends moves with an empty save of each owner.
func (r *rig) trade(owners []*owner, moves ...*api.Move) (*api.Answer, error) {
	request := &api.TransferRequest{Operation: op(), Moves: moves}
	for _, o := range owners {
		request.Saves = append(request.Saves, o.stamp(nil))
	}
	answer, err := r.Transfer(r.t.Context(), request)
	for _, o := range owners {
		if err == nil {
			o.base = o.version
		}
	}
	return answer, err
}

// move sends moves between unclaimed keys.
func (r *rig) move(moves ...*api.Move) error { return errOf(r.trade(nil, moves...)) }

func give(item *api.Item, from, to int64, slot string) *api.Move {
	return &api.Move{Move: &api.Move_Item{Item: &api.MoveItem{Item: item.Id, From: from, To: &api.Place{Key: to, Slot: slot}}}}
}

func pay(from, to, amount int64) *api.Move {
	return &api.Move{Move: &api.Move_Pay{Pay: &api.Pay{From: from, To: to, Currency: "gold", Amount: amount}}}
}

func gold(amount int64) *api.Money { return &api.Money{Currency: "gold", Amount: amount} }

func mint(to, amount int64) *api.Move {
	return &api.Move{Move: &api.Move_Mint{Mint: &api.Mint{To: to, Reason: "test", What: &api.Mint_Money{Money: gold(amount)}}}}
}

func refused(t *testing.T, code api.Code, err error) *api.Refusal {
	t.Helper()
	refusal := api.RefusalOf(err)
	require.NotNil(t, refusal, "want %s, got %v", code, err)
	require.Equal(t, code.String(), refusal.Code.String(), refusal.Error())
	return refusal
}

// lasting is a context for what cleanups use.
func lasting(t testing.TB) context.Context { return context.WithoutCancel(t.Context()) }
