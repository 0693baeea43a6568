package scenes_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo/scenes"
)

// race runs fifty callers at once on two nodes, and counts their verdicts.
// Writes are slowed, so that any gap between a check and its write is hit.
func (r *testRealm) race(call func(node *scenes.Directory, racer int64) string) map[string]int {
	r.exec(`CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.05); RETURN NEW; END';
		CREATE TRIGGER dawdle BEFORE INSERT OR UPDATE ON realm.scenes FOR EACH ROW EXECUTE FUNCTION dawdle()`)
	nodes := []*scenes.Directory{r.Directory, scenes.New(repotest.Open(r.t, r.database), time.Hour)}
	verdicts := make(chan string, 50)
	var racers sync.WaitGroup
	for racer := range int64(cap(verdicts)) {
		racers.Go(func() { verdicts <- call(nodes[racer%2], racer+1) })
	}
	racers.Wait()
	close(verdicts)
	counts := map[string]int{}
	for verdict := range verdicts {
		counts[verdict]++
	}
	return counts
}

func TestFiftyRacersOnTwoNodesGetOnePartyInstance(t *testing.T) {
	t.Parallel()
	for name, request := range map[string]func(racer int64) *api.EnqueuePartySceneRequest{
		"with one party id":       func(racer int64) *api.EnqueuePartySceneRequest { return forParty("crypt", 9, racer, racer) },
		"with lists that overlap": func(racer int64) *api.EnqueuePartySceneRequest { return forParty("crypt", racer, racer, racer, 99) },
		"with one list in any order": func(racer int64) *api.EnqueuePartySceneRequest {
			return forParty("crypt", 0, 1+racer%3, 1+(racer+1)%3, 1+(racer+2)%3)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRealm(t)
			require.Equal(t, map[string]int{"ok": 1, hasInstance: 49}, r.race(func(node *scenes.Directory, racer int64) string {
				return verdict(node.EnqueuePartyScene(r.ctx, request(racer)))
			}))
			require.Len(t, r.all(), 1)
		})
	}
}

func TestFiftyRacersOnTwoNodesNeverPassTheLimit(t *testing.T) {
	r := newRealm(t)
	require.Equal(t, map[string]int{"ok": 3, atLimit: 47}, r.race(func(node *scenes.Directory, _ int64) string {
		return verdict(node.EnqueueSceneUnderLimit(r.ctx, underLimit("plains", 3)))
	}))
	require.Len(t, r.all(), 3)
}

func TestFiftyRacersOnTwoNodesNeverDequeueOneSceneTwice(t *testing.T) {
	r := newRealm(t)
	want := map[string]int{nonePending: 30}
	for name := range 20 {
		want[r.get(r.enqueue(string(rune('a'+name)), 0)).Name] = 1
	}
	require.Equal(t, want, r.race(func(node *scenes.Directory, _ int64) string {
		scene, err := node.DequeueScene(r.ctx, &api.DequeueSceneRequest{Operation: operation(), Host: r.host})
		if err != nil {
			return verdict(scene, err)
		}
		return scene.Name
	}))
}

func TestFiftyCopiesOfOneEnqueueMakeOneScene(t *testing.T) {
	r := newRealm(t)
	request := &api.EnqueueSceneRequest{Operation: operation(), World: world, Name: "plains", Type: group}
	require.Equal(t, map[string]int{"ok": 50}, r.race(func(node *scenes.Directory, _ int64) string {
		return verdict(node.EnqueueScene(r.ctx, request))
	}))
	require.Len(t, r.all(), 1)
}
