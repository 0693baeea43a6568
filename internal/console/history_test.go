package console_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	adminapi "github.com/nexus/nexus/api/admin"
)

// logOut ends a claim with its save, and returns the point that is kept of that.
func (r *testRealm) logOut(save *api.SaveRequest) int64 {
	points := func() []*adminapi.Point {
		return must(r.admin.ListPoints(r.ctx, &adminapi.ListPointsRequest{Character: fmt.Sprint("id:", save.Key)}))(r.t).Points
	}
	before := len(points())
	must(r.game.Release(r.ctx, &api.ReleaseRequest{Operation: operation(), Save: save}))(r.t)
	require.Eventually(r.t, func() bool { return len(points()) > before }, patience, glance)
	return points()[0].Id
}

func TestARefusedRestoreShowsItsDryRunAgain(t *testing.T) {
	t.Parallel()
	r := newRealm(t)
	restore := fmt.Sprint(at("characters", r.hero, "restore?point="), r.logOut(r.claim(r.hero)))
	r.transfer(give(r.sword, r.hero, r.thief))
	c := r.signIn("gm")
	reply := c.post(restore, "reason", " ", "force", "on")
	assert.Equal(t, http.StatusUnprocessableEntity, reply.status)
	for _, says := range []string{"Reason: is required", " checked", "Thief"} {
		assert.Contains(t, reply.html, says)
	}
	assert.Equal(t, http.StatusNotFound, c.get(restore+"9").status)
	assert.Equal(t, http.StatusUnprocessableEntity, c.get(at("characters", r.hero, "compare?from=yesterday")).status)
}
