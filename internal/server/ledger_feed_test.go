package server_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/history"
	"github.com/nexus/nexus/repo/queries"
	"github.com/nexus/nexus/repo/recovery"
)

// follow reads the feed for as long as there is more, moves the request's cursor on, and returns the entries' amounts.
func follow(t *testing.T, feed api.QueryServiceHandler, request *api.ReadLedgerRequest) (amounts []int64) {
	t.Helper()
	for more := true; more; {
		page := must(feed.ReadLedger(t.Context(), request))(t)
		for _, entry := range page.Entries {
			amounts = append(amounts, entry.Amount)
		}
		request.Cursor, request.After, more = page.Cursor, 0, page.More
	}
	return amounts
}

func enterInLedger(t *testing.T, db *gorm.DB, amount int64, age time.Duration) {
	require.NoError(t, db.Exec(`INSERT INTO realm.ledger (at, operation, source_id, target_id, amount, kind, asset, reason)
		VALUES (now() - make_interval(secs => ?), uuidv7(), 0, ?, ?, 'currency', 'gold', '')`, age.Seconds(), api.FirstRealmID, amount).Error)
}

func beginIn(t *testing.T, db *repo.DB) *gorm.DB {
	tx := db.Gorm(t.Context()).Begin()
	t.Cleanup(func() { tx.Rollback() })
	return tx
}

func TestTheLedgersFeedWaitsOnlyForEntriesThatMayYetCommit(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	feed, at, sql := queries.New(db), &api.ReadLedgerRequest{Limit: 2}, db.Gorm(t.Context())
	enterInLedger(t, beginIn(t, repotest.New(t)), 99, 0)
	require.NoError(t, beginIn(t, db).Exec(`SELECT pg_current_xact_id(), count(*) FROM realm.ledger`).Error)

	slow, undone, later := beginIn(t, db), beginIn(t, db), beginIn(t, db)
	enterInLedger(t, sql, 1, 0)
	enterInLedger(t, slow, 2, 0)
	enterInLedger(t, undone, 3, 0)
	enterInLedger(t, sql, 4, 0)
	assert.Equal(t, []int64{1}, follow(t, feed, at))
	require.NoError(t, slow.Commit().Error)
	assert.Equal(t, []int64{2}, follow(t, feed, at))

	// Writers that overlap for ever do not hold it up for ever.
	enterInLedger(t, later, 5, 0)
	enterInLedger(t, sql, 6, 0)
	require.NoError(t, undone.Rollback().Error)
	assert.Equal(t, []int64{4}, follow(t, feed, at))
	require.NoError(t, later.Commit().Error)
	assert.Equal(t, []int64{5, 6}, follow(t, feed, at))
	assert.Empty(t, follow(t, feed, at))
}

func TestTheLedgersFeedSaysWhenEntriesWerePrunedOrMayBeUndone(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	feed, sql := queries.New(db), db.Gorm(t.Context())
	early, abreast, fresh := &api.ReadLedgerRequest{}, &api.ReadLedgerRequest{}, &api.ReadLedgerRequest{}
	enterInLedger(t, sql, 1, 48*time.Hour)
	follow(t, feed, early)
	enterInLedger(t, sql, 2, 48*time.Hour)
	follow(t, feed, abreast)
	enterInLedger(t, sql, 3, 0)
	require.Equal(t, 2, must(history.PruneLedger(t.Context(), db, time.Hour, 10))(t))
	refused(t, api.Code_EXPIRED, errOf(feed.ReadLedger(t.Context(), early)))
	assert.Equal(t, []int64{3}, follow(t, feed, abreast))
	assert.Equal(t, []int64{3}, follow(t, feed, fresh))

	must(recovery.Run(t.Context(), db))(t)
	enterInLedger(t, sql, 4, 0)
	refused(t, api.Code_STALE_CURSOR, errOf(feed.ReadLedger(t.Context(), abreast)))
	assert.Equal(t, []int64{3, 4}, follow(t, feed, &api.ReadLedgerRequest{After: 2}))

	for field, bad := range map[string]*api.ReadLedgerRequest{
		"cursor": {Cursor: "nonsense"}, "after": {Cursor: fresh.Cursor, After: 1}, "limit": {Limit: -1}, "accounts": {Accounts: true},
	} {
		assert.Equal(t, field, refused(t, api.Code_INVALID, errOf(feed.ReadLedger(t.Context(), bad))).Field)
	}
}

func TestTheLedgersFeedHasEveryTransferOfTwoBusyNodes(t *testing.T) {
	r := newRig(t, servertest.Alone(t))
	nodes := []*rig{r, join(t, servertest.Start(t, servertest.Like(r.node)))}
	ended := make(chan map[string]int, 1)
	go func() {
		ended <- outcomesOfRacers(func(i int) (err error) {
			account := r.account()
			for n := 0; n < 25 && err == nil; n++ {
				err = nodes[i%2].move(mint(account, int64(1+25*i+n)))
			}
			return err
		})
	}()
	var read []int64
	for at, last := (&api.ReadLedgerRequest{}), false; !last; {
		last = len(ended) > 0
		read = append(read, follow(t, api.NewQueryServiceClient(r.conn), at)...)
	}
	require.Equal(t, map[string]int{"done": 8}, <-ended)
	assert.Equal(t, must(repo.Scan[[]int64](t.Context(), r.node.DB, `SELECT amount FROM realm.ledger ORDER BY id`))(t), read)
}

func TestSharedAccountsHaveAFeedOfTheirOwn(t *testing.T) {
	r, accounts := newRigWithAccountsApart(t)
	feed, ofRealm, ofAccounts := api.NewQueryServiceClient(r.conn), &api.ReadLedgerRequest{}, &api.ReadLedgerRequest{Accounts: true}
	require.NoError(t, r.move(mint(r.character(nil), 1)))
	enterInLedger(t, accounts.Gorm(t.Context()), 2, 0) // as a sibling realm would, whose database holds the accounts
	require.NoError(t, r.move(mint(r.account(), 3)))
	assert.Equal(t, []int64{1}, follow(t, feed, ofRealm))
	assert.Equal(t, []int64{3}, follow(t, feed, ofAccounts))
	refused(t, api.Code_STALE_CURSOR, errOf(feed.ReadLedger(t.Context(), &api.ReadLedgerRequest{Cursor: ofAccounts.Cursor})))
}
