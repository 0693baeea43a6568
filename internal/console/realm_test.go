package console_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/postgres"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	patience, glance = time.Minute, 20 * time.Millisecond
	password         = "correct horse battery"
	// hostile is text that a player might write.
	hostile = `<img src=x onerror="document.title='hacked'">`
)

// A testRealm is a node with one host, the staff root and gm, and Alice's Hero and Bob's Thief.
type testRealm struct {
	t     testing.TB
	ctx   context.Context
	node  *servertest.Node
	admin adminapi.AdminServiceClient
	game  api.StateServiceClient

	host, nextID         int64
	root, gm, alice, bob int64
	hero, thief          int64
	sword, bag, potions  int64 // Hero's; the potions are in the bag
}

func newRealm(t testing.TB, tune ...func(*config.Config)) *testRealm {
	node := servertest.Start(t, append(tune, func(c *config.Config) { c.Hosts.Lease = time.Hour })...)
	conn := node.Client(t)
	r := &testRealm{t: t, ctx: t.Context(), node: node, admin: adminapi.NewAdminServiceClient(conn), game: api.NewStateServiceClient(conn)}
	host := must(api.NewHostServiceClient(conn).RegisterHost(r.ctx, &api.RegisterHostRequest{Name: "zone-7", Address: "10.0.4.7:9000"}))(t)
	r.host, r.nextID = host.Host, host.Ids.First
	// This scheme is cheap to compute.
	must(r.admin.SetSetting(r.ctx, &adminapi.SetSettingRequest{Name: "signon.scheme", Value: "srp6a-1024"}))(t)
	r.root, r.gm = r.account("root", "Administrator"), r.account("gm", "GameMaster")
	r.alice, r.bob = r.account("alice", "Regular"), r.account("bob", "Regular")
	r.sword, r.bag, r.potions = r.id(), r.id(), r.id()
	r.hero = r.character(r.alice, "Hero", &api.Data{
		State:      &api.State{Progress: &api.Progress{Level: 42, Xp: 1_250_300}, Position: &api.Position{Zone: "harbour", X: 12.5, Y: -3}},
		Currencies: map[string]int64{"gold": 5000, "honour": 120},
		Items: []*api.Item{
			{Id: r.sword, Definition: "sword", Count: 1, Slot: "hand", Durability: 80},
			{Id: r.bag, Definition: "satchel", Count: 1, Slot: "back"},
			{Id: r.potions, Definition: "potion", Count: 20, Slot: "1", Parent: r.bag},
		},
	})
	r.thief = r.character(r.bob, "Thief", nil)
	return r
}

// newFragileRealm has a PostgreSQL of its own, to crash.
func newFragileRealm(t testing.TB) (*testRealm, *postgres.Server) {
	server := pgtest.Private(t)
	require.NoError(t, repotest.Migrate(server.ConnectionString("postgres")))
	return newRealm(t, func(c *config.Config) { c.Persistence.ConnectionString = server.ConnectionString("postgres") }), server
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func (r *testRealm) id() int64 {
	r.nextID++
	return r.nextID - 1
}

func (r *testRealm) sql(statement string, args ...any) {
	require.NoError(r.t, r.node.DB.Gorm(r.ctx).Exec(statement, args...).Error)
}

func (r *testRealm) account(login, role string) int64 {
	return must(r.admin.AddAccount(r.ctx, &adminapi.AddAccountRequest{
		Role: role, Account: &api.CreateAccountRequest{Username: login, Email: login + "@example.com", Password: password},
	}))(r.t).Id
}

func (r *testRealm) character(account int64, name string, data *api.Data) int64 {
	return must(r.game.CreateCharacter(r.ctx, &api.CreateCharacterRequest{Account: account, Name: name, Data: data}))(r.t).Key
}

// claim brings a character online, and returns the save that its owner would make next.
func (r *testRealm) claim(key int64) *api.SaveRequest {
	epoch := must(r.game.Claim(r.ctx, &api.ClaimRequest{Host: r.host, Key: key}))(r.t).Epoch
	return &api.SaveRequest{Key: key, Host: r.host, Epoch: epoch, Version: 1}
}

func (r *testRealm) transfer(moves ...*api.Move) {
	must(r.game.Transfer(r.ctx, &api.TransferRequest{Operation: operation(), Moves: moves}))(r.t)
}

func operation() string { return uuid.Must(uuid.NewV7()).String() }

func give(item, from, to int64) *api.Move {
	return &api.Move{Move: &api.Move_Item{Item: &api.MoveItem{Item: item, From: from, To: &api.Place{Key: to}}}}
}

func pay(from, to, gold int64) *api.Move {
	return &api.Move{Move: &api.Move_Pay{Pay: &api.Pay{From: from, To: to, Currency: "gold", Amount: gold}}}
}

// latestAudit returns the newest entry.
func (r *testRealm) latestAudit() *adminapi.AuditEntry {
	return must(r.admin.ListAudit(r.ctx, &adminapi.ListAuditRequest{}))(r.t).Entries[0]
}

func at(section string, id int64, more ...string) string {
	return strings.Join(append([]string{section, fmt.Sprint(id)}, more...), "/")
}
