package server_test

import (
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

func (r *rig) scenes() api.SceneServiceClient { return api.NewSceneServiceClient(r.conn) }

func (r *rig) enqueueScene(name string) *api.Scene {
	return must(r.scenes().EnqueueScene(r.t.Context(), &api.EnqueueSceneRequest{World: "aldmere", Name: name, Type: "open"}))(r.t)
}

func (r *rig) hostScene(name string) *api.Scene {
	scene := r.enqueueScene(name)
	must(r.scenes().DequeueScene(r.t.Context(), &api.DequeueSceneRequest{Host: r.host}))(r.t)
	request := &api.SetSceneReadyRequest{Scene: scene.Id, Host: r.host, World: scene.World, Name: name}
	return must(r.scenes().SetSceneReady(r.t.Context(), request))(r.t)
}

// neverLapse stands in for a host's pulses.
func (r *rig) neverLapse() {
	r.exec(`UPDATE realm.hosts SET lapses_at = now() + interval '1 hour' WHERE id = ?`, r.host)
}

func TestNodesReapTheScenesOfDeadHostsAndLoadsThatNeverEnd(t *testing.T) {
	alive := newRig(t, func(c *config.Config) { c.Hosts.Lease, c.Scenes.LoadTimeout = 200*time.Millisecond, time.Hour })
	doomed := join(t, servertest.Start(t, servertest.Like(alive.node)))
	alive.neverLapse()
	doomed.neverLapse()
	kept := []int64{alive.hostScene("meadow").Id}
	doomed.hostScene("crypt")
	alive.enqueueScene("forgotten")
	alive.exec(`UPDATE realm.scenes SET created_at = now() - interval '2 hours'`)
	kept = append(kept, alive.enqueueScene("young").Id)
	must(doomed.hosts.Pulse(t.Context(), &api.PulseRequest{Host: doomed.host}))(t) // its last

	alive.until(func() bool { return alive.number(`SELECT count(*) FROM realm.scenes`) <= 2 })
	var left []int64
	for _, scene := range must(alive.scenes().ListScenes(t.Context(), &api.ListScenesRequest{}))(t).Scenes {
		left = append(left, scene.Id)
	}
	require.Equal(t, kept, left)
}

func TestANewNodeAsksForARetryRatherThanReplaceALapsedHostsScene(t *testing.T) {
	r := newRig(t, func(c *config.Config) { c.Hosts.Lease = time.Hour })
	r.enqueueScene("meadow")
	must(r.scenes().DequeueScene(t.Context(), &api.DequeueSceneRequest{Host: r.host}))(t)
	r.exec(`UPDATE realm.hosts SET lapses_at = now()`)
	_, err := r.scenes().EnqueueSceneUnderLimit(t.Context(), &api.EnqueueSceneUnderLimitRequest{World: "aldmere", Name: "meadow", Type: "open"})
	require.Equal(t, connect.CodeUnavailable, connect.CodeOf(err))
}
