package admin_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/signon"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const patience, glance = time.Minute, 10 * time.Millisecond

// A testRealm is a node with one host, and Alice's character Hero. Its commands run beside the node, as the CLI's do.
type testRealm struct {
	*admin.Commands
	t      testing.TB
	ctx    context.Context // of an Administrator
	node   *servertest.Node
	db     *repo.DB
	signOn *signon.Service
	game   api.StateServiceClient
	hosts  api.HostServiceClient

	host, alice, hero int64
}

func newRealm(t testing.TB, tune ...func(*config.Config)) *testRealm {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	return startRealm(t, tune...)
}

func startRealm(t testing.TB, tune ...func(*config.Config)) *testRealm {
	node := servertest.Start(t, tune...)
	db := must(repo.OpenRealm(t.Context(), node.Config.Persistence, 1))(t)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	r := &testRealm{
		t: t, node: node, db: db, signOn: signon.New(db),
		game: api.NewStateServiceClient(node.Client(t)), hosts: api.NewHostServiceClient(node.Client(t)),
	}
	r.ctx = r.as(account.Administrator)
	r.Commands = admin.New(r.db, realm.NewForCommand(r.db, node.Config), r.signOn, nil)
	r.host = must(r.hosts.RegisterHost(r.ctx, &api.RegisterHostRequest{Name: "zone-7"}))(t).Host
	r.alice = must(r.signOn.CreateAccount(r.ctx, &api.CreateAccountRequest{Username: "alice"}))(t).Id
	r.hero = r.create("Hero")
	return r
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func codeOf[T any](_ T, err error) api.Code { return api.RefusalOf(err).GetCode() }

func (r *testRealm) as(role account.Role) context.Context {
	return admin.As(r.t.Context(), admin.Caller{Name: "tester", Channel: admin.Console, Role: role})
}

func (r *testRealm) sql(statement string, args ...any) {
	require.NoError(r.t, r.db.Gorm(r.ctx).Exec(statement, args...).Error)
}

func (r *testRealm) create(name string) int64 {
	return must(r.game.CreateCharacter(r.ctx, &api.CreateCharacterRequest{Account: r.alice, Name: name}))(r.t).Key
}

// claim brings Hero online, and returns the save that its owner would make next.
func (r *testRealm) claim() *api.SaveRequest {
	epoch := must(r.game.Claim(r.ctx, &api.ClaimRequest{Host: r.host, Key: r.hero}))(r.t).Epoch
	return &api.SaveRequest{Key: r.hero, Host: r.host, Epoch: epoch, Version: 1, Data: &api.Data{
		State: &api.State{Position: &api.Position{Zone: "abyss"}, Progress: &api.Progress{Level: 9}},
	}}
}

func (r *testRealm) notices() []*api.Notice {
	return must(r.hosts.Pulse(r.ctx, &api.PulseRequest{Host: r.host}))(r.t).Notices
}

func (r *testRealm) awaitKick() *api.Notice {
	require.Eventually(r.t, func() bool { return len(r.notices()) > 0 }, patience, glance)
	notice := r.notices()[0]
	require.Equal(r.t, api.NoticeKind_KICKED, notice.Kind)
	require.Equal(r.t, r.hero, notice.Key)
	return notice
}

func (r *testRealm) show() *adminapi.CharacterSummary {
	return must(r.GetCharacter(r.ctx, &adminapi.CharacterRequest{Character: "hero"}))(r.t).Summary
}

// audit returns the entries, newest first.
func (r *testRealm) audit() []*adminapi.AuditEntry {
	return must(r.ListAudit(r.ctx, &adminapi.ListAuditRequest{Page: &adminapi.PageRequest{Limit: 1000}}))(r.t).Entries
}
