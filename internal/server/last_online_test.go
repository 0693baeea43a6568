package server_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo/queries"
	"github.com/nexus/nexus/repo/realm"
)

func TestTheLastTimeOnlineOutlivesAHostThatDiedAndAnEdit(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	node := servertest.Start(t, servertest.Alone(t), func(c *config.Config) { c.Hosts.Lease = time.Hour })
	state, hosts := api.NewStateServiceClient(servertest.Dial(t, node.Addr, node.Key)), realm.NewHosts(node.DB, time.Nanosecond)
	exec := func(sql string, args ...any) { require.NoError(t, node.DB.Gorm(ctx).Exec(sql, args...).Error) }
	old := repotest.FillCharacters(t, node.DB, 3)
	evicted, forgotten := old+1, old+2
	login := time.Now().Add(-48 * time.Hour).Truncate(time.Microsecond).UTC()
	lapse, recently := login.Add(time.Hour), login.Add(48*time.Hour-time.Minute)
	exec(`INSERT INTO realm.hosts VALUES (1, 'dead', '', 0, now(), ?, true), (2, 'dying', '', 0, now(), ?, true), (3, 'tool', '', 0, now(), now() + '1 hour', false)`, lapse, recently)
	exec(`UPDATE realm.keys SET epoch = ?, host_id = CASE id WHEN ? THEN 0 WHEN ? THEN 1 ELSE 2 END`, login.UnixMicro(), old, forgotten)
	check := func(when string) {
		var times []time.Time
		for _, summary := range must(queries.New(node.DB).WalkCharacters(ctx, &api.WalkCharactersRequest{}))(t).Summaries {
			times = append(times, summary.LastOnline.AsTime())
		}
		require.Equal(t, []time.Time{login, recently, lapse}, times, when)
	}
	check("at first")

	for _, key := range []int64{old, evicted} {
		must(state.Claim(ctx, &api.ClaimRequest{Host: 3, Key: key, ForEdit: true}))(t)
	}
	check("during an edit")
	require.Eventually(t, func() bool {
		var causes []string
		require.NoError(t, node.DB.Gorm(ctx).Raw(`SELECT cause FROM realm.points`).Scan(&causes).Error)
		return len(causes) == 2 && causes[0] == "before edit"
	}, time.Minute, 10*time.Millisecond)
	require.NoError(t, node.Stop())

	go node.DB.Watch(ctx, func(error) {})
	require.Eventually(t, func() bool { return node.DB.SteadyFor(time.Nanosecond) }, time.Minute, 5*time.Millisecond)
	require.Equal(t, 1, must(hosts.Forget(ctx, 10))(t))
	check("once a host is forgotten")
}
