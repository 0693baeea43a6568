package server_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/realm"
)

func TestATransferInASharedAccountsDatabaseHappensOnceAndItsReceiptGoesWithItsHost(t *testing.T) {
	var db *repo.DB
	z := newRig(t, func(c *config.Config) {
		c.Persistence.ConnectionString, c.Persistence.AccountConnectionString = repotest.Migrated(t), repotest.Migrated(t)
		db = must(repo.OpenRealm(t.Context(), c.Persistence, 1))(t)
		t.Cleanup(func() { require.NoError(t, db.Close()) })
		require.NoError(t, db.Pair(t.Context()))
	}).zone()
	go db.Watch(t.Context(), func(error) {})
	account, other := z.account(), z.zone()
	other.finish(moving(mint(account, 100)))

	lock := db.Accounts().Gorm(t.Context()).Begin()
	defer lock.Rollback()
	require.NoError(t, lock.Exec(`SELECT FROM account.wallets FOR UPDATE`).Error)
	grant, load := moving(mint(account, 1)), loading(account)
	round := z.round(grant, load)
	require.Equal(t, []string{"later", "later"}, verdicts(must(z.try(round))(t).Answers))
	lock.Rollback()

	// A late copy of that round commits what the host has been told to send again.
	for _, round := range []*api.SyncRequest{round, round, z.round(grant, load)} {
		reply := must(z.try(round))(t)
		require.Equal(t, []string{"done", "done"}, verdicts(reply.Answers))
		assert.EqualValues(t, 101, reply.Answers[1].Snapshot.Data.Currencies["gold"])
	}
	refused(t, api.Code_STALE_CURSOR, errOf(z.try(round)))

	receipts := func() int64 {
		return must(repo.Scan[int64](t.Context(), db.Accounts(), `SELECT count(*) FROM realm.receipts WHERE id::text LIKE 'ff%'`))(t)
	}
	assert.EqualValues(t, 2, receipts())
	z.exec(`UPDATE realm.hosts SET lapses_at = now() - interval '1 day' WHERE id = ?`, z.host)
	z.until(func() bool { return must(realm.NewHosts(db, time.Millisecond).Forget(t.Context(), 9))(t) == 1 })
	assert.EqualValues(t, 1, receipts())
	refused(t, api.Code_EXPIRED, errOf(z.try(z.round(grant))))
	assert.EqualValues(t, 101, z.gold(account))
}
