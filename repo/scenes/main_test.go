package scenes_test

import (
	"context"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/repo/scenes"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	world = "aldmere"
	group = "group"
)

// A testRealm is a directory with one live host. Its helpers fail the test on any error.
type testRealm struct {
	*scenes.Directory
	t        testing.TB
	ctx      context.Context
	database string
	db       *repo.DB
	hosts    *realm.Hosts
	host     int64
}

func newRealm(t *testing.T) *testRealm {
	t.Helper()
	t.Parallel()
	return openRealm(t)
}

func openRealm(t testing.TB) *testRealm {
	r := &testRealm{t: t, ctx: t.Context(), database: repotest.Migrated(t)}
	r.db = repotest.Open(t, r.database)
	r.Directory, r.hosts = scenes.New(r.db, time.Nanosecond), realm.NewHosts(r.db, time.Hour)
	r.host = r.register("zone-1:7777")
	return r
}

// steady gives the node the contact that it needs before it believes a lapse.
func (r *testRealm) steady() {
	go r.db.Watch(r.ctx, func(error) {})
	require.Eventually(r.t, func() bool { return r.db.SteadyFor(time.Nanosecond) }, time.Minute, 5*time.Millisecond)
}

func (r *testRealm) exec(sql string, args ...any) {
	r.t.Helper()
	require.NoError(r.t, r.db.Gorm(r.ctx).Exec(sql, args...).Error)
}

func (r *testRealm) register(address string) int64 {
	host, err := r.hosts.Register(r.ctx, "zone", address)
	require.NoError(r.t, err)
	return host
}

func (r *testRealm) lapse(host int64) {
	r.exec(`UPDATE realm.hosts SET lapses_at = now() - interval '1 minute' WHERE id = ?`, host)
}

func (r *testRealm) revive(host int64) {
	_, err := r.hosts.Pulse(r.ctx, &api.PulseRequest{Host: host})
	require.NoError(r.t, err)
}

func (r *testRealm) ok(scene *api.Scene, err error) *api.Scene {
	r.t.Helper()
	require.NoError(r.t, err)
	return scene
}

func (r *testRealm) ids(page *api.Scenes, err error) (ids []int64) {
	r.t.Helper()
	require.NoError(r.t, err)
	for _, scene := range page.Scenes {
		ids = append(ids, scene.Id)
	}
	return ids
}

func (r *testRealm) count(deleted *api.DeletedScenes, err error) int {
	r.t.Helper()
	require.NoError(r.t, err)
	return int(deleted.Count)
}

func (r *testRealm) all() []int64 {
	return r.ids(r.ListScenes(r.ctx, &api.ListScenesRequest{Limit: api.MaxPageSize}))
}

func (r *testRealm) get(id int64) *api.Scene {
	return r.ok(r.GetScene(r.ctx, &api.GetSceneRequest{Scene: id}))
}

func (r *testRealm) enqueue(name string, character int64) int64 {
	return r.ok(r.EnqueueScene(r.ctx, &api.EnqueueSceneRequest{World: world, Name: name, Type: group, Character: character})).Id
}

func (r *testRealm) enqueueElsewhere(name string, character int64) int64 {
	return r.ok(r.EnqueueScene(r.ctx, &api.EnqueueSceneRequest{World: "elsewhere", Name: name, Type: group, Character: character})).Id
}

func (r *testRealm) dequeue() *api.Scene {
	return r.ok(r.DequeueScene(r.ctx, &api.DequeueSceneRequest{Host: r.host}))
}

func (r *testRealm) setReady(scene *api.Scene) (*api.Scene, error) {
	return r.SetSceneReady(r.ctx, &api.SetSceneReadyRequest{Scene: scene.Id, Host: scene.Host, World: scene.World, Name: scene.Name, Handle: scene.Handle})
}

// force puts a scene in a status, on the realm's host, by a path that is not under test.
func (r *testRealm) force(id int64, status api.SceneStatus) int64 {
	host := r.host
	if status == pending {
		host = 0
	}
	r.exec(`UPDATE realm.scenes SET status = ?, host_id = ? WHERE id = ?`, status.String(), host, id)
	return id
}

// fill adds ready copies of a scene, and returns the ids of all scenes so far.
func (r *testRealm) fill(name string, count int) (ids []int64) {
	r.exec(`INSERT INTO realm.scenes (world, name, type, status, host_id, character_id, party_id, handle, difficulty, population, private)
		SELECT ?, ?, ?, 'READY', ?, 0, 0, 0, 0, 0, false FROM generate_series(1, ?)`, world, name, group, r.host, count)
	require.NoError(r.t, r.db.Gorm(r.ctx).Table("realm.scenes").Order("id").Pluck("id", &ids).Error)
	return ids
}

const (
	pending = api.SceneStatus_PENDING
	loading = api.SceneStatus_LOADING
	ready   = api.SceneStatus_READY
	failed  = api.SceneStatus_FAILED
)

var statuses = []api.SceneStatus{pending, loading, ready, failed}

func operation() string { return uuid.Must(uuid.NewV7()).String() }

func forParty(name string, party, opener int64, members ...int64) *api.EnqueuePartySceneRequest {
	return &api.EnqueuePartySceneRequest{
		Operation: operation(), World: world, Name: name, Type: group, Party: party, Character: opener, Members: members,
	}
}

func underLimit(name string, limit int32) *api.EnqueueSceneUnderLimitRequest {
	return &api.EnqueueSceneUnderLimitRequest{Operation: operation(), World: world, Name: name, Type: group, MaxOutstanding: limit}
}

// verdict sums up a call's outcome as "ok", or as a refusal's code and field.
func verdict[A any](_ A, err error) string {
	if refusal := api.RefusalOf(err); refusal != nil {
		return refusal.Code.String() + " " + refusal.Field
	}
	if err != nil {
		return err.Error()
	}
	return "ok"
}
