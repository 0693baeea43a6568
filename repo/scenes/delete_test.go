package scenes_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/repo"
)

func olderThan(age time.Duration, limit int32) *api.ReapScenesRequest {
	return &api.ReapScenesRequest{World: world, OlderThan: durationpb.New(age), Limit: limit}
}

func TestDeletingASceneThatIsGoneSucceeds(t *testing.T) {
	r := newRealm(t)
	request, kept := &api.DeleteSceneRequest{Scene: r.enqueue("crypt", 1)}, r.enqueue("crypt", 2)
	require.Equal(t, 1, r.count(r.DeleteScene(r.ctx, request)))
	require.Equal(t, 0, r.count(r.DeleteScene(r.ctx, request)))
	require.Equal(t, 0, r.count(r.DeleteScene(r.ctx, &api.DeleteSceneRequest{})))
	require.Equal(t, []int64{kept}, r.all())
}

func TestDeletingByHostOrWorldTakesOnlyTheirScenesAndCountsThem(t *testing.T) {
	r := newRealm(t)
	kept := r.enqueueElsewhere("plains", 0)
	r.oneOfEach("plains", 0)
	for _, want := range []int{3, 0} {
		require.Equal(t, want, r.count(r.DeleteHostScenes(r.ctx, &api.DeleteHostScenesRequest{Host: r.host})))
	}
	for _, want := range []int{1, 0} {
		require.Equal(t, want, r.count(r.DeleteWorldScenes(r.ctx, &api.DeleteWorldScenesRequest{World: world})))
	}
	require.Equal(t, []int64{kept}, r.all())
}

func TestScenesOfLapsedEndedOrUnknownHostsAreReapedButNotThoseWithNoHost(t *testing.T) {
	r := newRealm(t)
	r.steady()
	kept := []int64{r.enqueue("queued", 0), r.force(r.enqueue("alive", 0), ready)}
	r.host = r.register("")
	kept = append(kept, r.force(r.enqueueElsewhere("lapsed", 0), ready))
	r.force(r.enqueue("lapsed", 0), ready)
	r.force(r.enqueue("lapsed", 0), loading)
	r.lapse(r.host)
	r.host = r.register("")
	r.force(r.enqueue("ended", 0), ready)
	require.NoError(t, r.hosts.End(r.ctx, r.host))
	r.host = 404
	r.force(r.enqueue("unknown", 0), ready)

	require.Equal(t, 2, r.count(r.ReapLapsedScenes(r.ctx, olderThan(time.Hour, 0))), "the lapse is only a minute old")
	require.Equal(t, 2, r.count(r.ReapLapsedScenes(r.ctx, olderThan(0, 0))))
	require.Equal(t, kept, r.all())
}

func TestANodeReapsNoLapsedHostUntilItsOwnContactIsSteady(t *testing.T) {
	r := newRealm(t)
	r.fill("plains", 1)
	r.lapse(r.host)
	require.Zero(t, r.count(r.ReapLapsedScenes(r.ctx, olderThan(0, 0))))
	r.steady()
	require.Equal(t, 1, r.count(r.ReapLapsedScenes(r.ctx, olderThan(0, 0))))
}

func TestOldPendingLoadingAndFailedScenesAreReapedButNeverReadyOnes(t *testing.T) {
	r := newRealm(t)
	kept := []int64{r.enqueueElsewhere("crypt", 1), r.oneOfEach("crypt", 1)[2]}
	r.exec(`UPDATE realm.scenes SET created_at = now() - interval '2 hours'`)
	kept = append(kept, r.enqueue("young", 1))
	require.Equal(t, 3, r.count(r.ReapUnreadyScenes(r.ctx, olderThan(time.Hour, 0))))
	require.Equal(t, kept, r.all())
}

func TestAReaperTakes256ScenesUnlessToldOtherwise(t *testing.T) {
	r := newRealm(t)
	r.steady()
	r.fill("plains", 600)
	r.exec(`UPDATE realm.scenes SET status = 'LOADING'`)
	r.lapse(r.host)
	for limit, want := range map[int32]int{0: 256, -1: 1, 10: 10} {
		require.Equal(t, want, r.count(r.ReapLapsedScenes(r.ctx, olderThan(0, limit))))
		require.Equal(t, want, r.count(r.ReapUnreadyScenes(r.ctx, olderThan(0, limit))))
	}
}

func TestASweepCoversEveryWorldAndPassesOverWhatAnotherHolds(t *testing.T) {
	r := newRealm(t)
	r.steady()
	held := r.enqueue("plains", 0)
	r.enqueueElsewhere("plains", 0)
	r.fill("plains", 1)
	r.lapse(r.host)
	require.NoError(t, r.db.Transact(r.ctx, func(tx repo.Tx) error {
		require.NoError(t, tx.Exec(`SELECT FROM realm.scenes WHERE id = ? FOR UPDATE`, held).Error)
		lapsed, err := r.SweepLapsed(r.ctx, 10)
		require.NoError(t, err)
		unready, err := r.SweepUnready(r.ctx, 0, 10)
		require.Equal(t, []int{1, 1}, []int{lapsed, unready})
		return err
	}))
	require.Equal(t, []int64{held}, r.all())
}
