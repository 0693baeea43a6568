package console_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheOverviewSaysWhetherCommitsWaitForAStandby(t *testing.T) {
	t.Parallel()
	r, server := newFragileRealm(t)
	c := r.signIn("gm")
	assert.Contains(t, c.get("").html, "Commits wait for no standby.")
	awaitPage := func(text string) {
		require.EventuallyWithT(t, func(collect *assert.CollectT) { assert.Contains(collect, c.get("").html, text) }, patience, glance)
	}
	database := server.ConnectionString("postgres")
	conn, err := pgconn.Connect(t.Context(), database)
	require.NoError(t, err)
	defer func() { assert.NoError(t, conn.Close(t.Context())) }()
	waitFor := func(names string) {
		require.NoError(t, conn.Exec(t.Context(), `ALTER SYSTEM SET synchronous_standby_names = '`+names+`'`).Close())
		require.NoError(t, conn.Exec(t.Context(), `SELECT pg_reload_conf()`).Close())
	}
	defer waitFor("") // so that the node can drain

	waitFor("*")
	awaitPage("A standby is missing")
	awaitPage("only this one can be seen") // which it says once the stuck commits count as an outage
	awaitPage("A standby is missing")
	subscriber, err := pgconn.Connect(t.Context(), database+"&replication=database&application_name=reports")
	require.NoError(t, err)
	defer func() { assert.NoError(t, subscriber.Close(t.Context())) }()
	awaitPage("no physical standby: reports")
}
