package server_test

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/relay"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
)

// http calls the node as curl would. With a body it is a POST of JSON.
func (r *rig) http(path, body string) (*http.Response, string) {
	r.t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request := must(http.NewRequestWithContext(r.t.Context(), method, "http://"+r.node.Addr+path, strings.NewReader(body)))(r.t)
	request.Header.Set("Authorization", "Bearer "+r.node.Key)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	require.NoError(r.t, err)
	defer response.Body.Close()
	return response, string(must(io.ReadAll(response.Body))(r.t))
}

func (r *rig) page(path string) string {
	_, text := r.http(path, "") //nolint:bodyclose // http has closed it
	return text
}

func (r *rig) metric(name string) float64 {
	value := regexp.MustCompile(`\nnexus_` + regexp.QuoteMeta(name) + ` (\S+)`).FindStringSubmatch(r.page("/metrics"))[1]
	return must(strconv.ParseFloat(value, 64))(r.t)
}

func TestWorkAcceptedDuringAnOutageCommitsInOrder(t *testing.T) {
	postgres := pgtest.Private(t)
	require.NoError(t, repotest.Migrate(postgres.ConnectionString("postgres")))
	r := newRig(t, func(c *config.Config) { c.Persistence.ConnectionString = postgres.ConnectionString("postgres") })
	a, b := r.character(having(1)), r.character(nil)
	require.NoError(t, postgres.Crash())
	var sent []func() (*api.Answer, error)
	for range 10 { // the one coin goes to and fro, so any other order is refused
		for _, move := range []*api.Move{pay(a, b, 1), pay(b, a, 1)} {
			sent = append(sent, meanwhile(r, r.Transfer, transfer(move)))
			r.queued(len(sent))
		}
	}
	r.until(func() bool { return strings.Contains(r.page("/readyz"), "unreachable") })
	assert.Equal(t, "ok\n", r.page("/healthz"))
	assert.Zero(t, r.metric("database_up"))
	assert.Positive(t, r.metric("backlog_oldest_seconds"))
	assert.Equal(t, connect.CodeUnavailable, connect.CodeOf(r.tryClaim(b)))

	require.NoError(t, postgres.Restart(t.Context()))
	for _, answer := range sent {
		must(answer())(t)
	}
	r.until(func() bool { return r.page("/readyz") == "ready\n" })
	assert.EqualValues(t, 20, r.number(`SELECT count(*) FROM realm.ledger`))
}

func TestBlockedDatabaseCapsTheQueueAndShowsItsAge(t *testing.T) {
	r := newRig(t)
	blob := map[string]*api.Component{"blob": {Data: make([]byte, api.MaxComponentSize)}}
	var players []*owner
	for range 140 {
		players = append(players, r.player(nil))
	}
	tx := r.sql().Begin()
	defer tx.Rollback()
	require.NoError(t, tx.Exec(`SELECT FROM realm.keys FOR UPDATE`).Error)
	for i := 0; r.metric("full_total") == 0; i++ {
		meanwhile(r, r.Save, players[i].stamp(&api.Data{Components: blob}))
		r.until(func() bool { return r.metric("backlog_sets")+r.metric("full_total") > float64(i) })
	}
	assert.LessOrEqual(t, r.metric("backlog_bytes"), float64(128<<20), "one host's cap")
	assert.Positive(t, r.metric("backlog_oldest_seconds"))
	require.NoError(t, tx.Exec(`UPDATE realm.keys SET epoch = 0`).Commit().Error) // so that the drain has nothing to write
}

func TestDeadlockedTransferRetriesAndAppliesOnce(t *testing.T) {
	r := newRig(t)
	a, b := r.character(having(10)), r.character(nil)
	// The first attempt takes lock 1, waits until the test waits for that, and then asks for the test's lock 2.
	r.exec(`CREATE SEQUENCE attempts; CREATE SEQUENCE deadlocks;
		CREATE FUNCTION embrace() RETURNS trigger LANGUAGE plpgsql SET deadlock_timeout = '1ms' SET lock_timeout = 0 AS $$
		BEGIN
			IF nextval('attempts') > 1 THEN RETURN NULL; END IF;
			PERFORM pg_advisory_xact_lock(1);
			WHILE NOT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = 1 AND NOT granted) LOOP END LOOP;
			PERFORM pg_advisory_xact_lock(2);
			RETURN NULL;
		EXCEPTION WHEN deadlock_detected THEN
			PERFORM nextval('deadlocks');
			RAISE;
		END $$;
		CREATE TRIGGER embrace AFTER INSERT ON realm.ledger EXECUTE FUNCTION embrace()`)
	tx := r.sql().Begin()
	defer tx.Rollback()
	require.NoError(t, tx.Exec(`SET LOCAL deadlock_timeout = '1min'; SELECT pg_advisory_xact_lock(2)`).Error)
	paid := meanwhile(r, r.Transfer, transfer(pay(a, b, 3)))
	r.until(func() bool {
		return r.number(`SELECT count(*) FROM pg_locks JOIN pg_database AS d ON d.oid = database WHERE datname = current_database() AND locktype = 'advisory' AND objid = 1`) > 0
	})
	require.NoError(t, tx.Exec(`SELECT pg_advisory_xact_lock(1)`).Error)

	must(paid())(t)
	assert.EqualValues(t, 2, r.number(`SELECT nextval('deadlocks')`), "there was one deadlock")
	assert.EqualValues(t, 3, r.gold(b))
}

func TestWorkWhoseCommitReplyIsLostAppliesOnceAndGetsItsFirstAnswer(t *testing.T) {
	direct := newRig(t)
	var lose atomic.Int64
	relayed := relay.LoseCommits(t, direct.node.Config.Persistence.ConnectionString, &lose)
	r := join(t, servertest.Start(t, func(c *config.Config) { c.Persistence.ConnectionString = relayed }))
	account := r.account()
	losing := func(call func()) {
		lose.Store(3) // more than upkeep could use up meanwhile
		call()
		assert.Less(t, lose.Swap(0), int64(3))
	}
	var alice *owner
	var key int64
	losing(func() { key = must(r.create(account, "Alice"))(t).Key })
	losing(func() { alice = r.claim(key) })
	losing(func() { must(r.trade([]*owner{alice}, mint(key, 5)))(t) })
	losing(func() { r.guild(key) })
	losing(func() { require.NoError(t, alice.logout(nil)) })
	z := r.zone()
	losing(func() { z.finish(moving(mint(key, 1)), claiming(key)) })
	assert.EqualValues(t, 6, r.gold(key))
	assert.EqualValues(t, 2, r.number(`SELECT count(*) FROM realm.keys WHERE NOT bystander(id)`))
}

func TestShutdownCommitsAndAnswersTheBacklog(t *testing.T) {
	r := newRig(t)
	alice := r.player(nil)
	unlock := r.lock("realm.keys", alice.key)
	saved := meanwhile(r, r.Save, alice.stamp(having(7)))
	r.queued(1)
	stopped := make(chan error)
	go func() { stopped <- r.node.Stop() }()
	r.until(func() bool { return r.page("/readyz") == "draining\n" })

	unlock()
	must(saved())(t)
	require.NoError(t, <-stopped)
	assert.EqualValues(t, 7, r.number(`SELECT amounts[1] FROM realm.keys`))
}

func TestShutdownPastItsDeadlineNamesTheUnsavedKeys(t *testing.T) {
	r := newRig(t, func(c *config.Config) { c.Persistence.DrainTimeout = 50 * time.Millisecond })
	z := r.zone()
	alice, bob := r.player(nil), z.newPlayer(nil)
	r.lock("realm.keys", alice.key)
	r.lock("(SELECT host_id AS id FROM realm.cursors) AS cursors", z.host) // a round would not wait for a key for long
	meanwhile(r, r.Save, alice.stamp(having(7)))
	meanwhile(r, r.Sync, z.round(bob.saving(having(7))))
	r.queued(2)
	assert.ErrorContains(t, r.node.Stop(), fmt.Sprint([]int64{alice.key, bob.key}))
}
