package admin_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	adminapi "github.com/nexus/nexus/api/admin"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/admin"
	"github.com/nexus/nexus/internal/signon"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/privacy"
	"github.com/nexus/nexus/repo/realm"
)

// sibling opens a realm on an accounts database, with no node.
func sibling(t *testing.T, database, accounts string) (*repo.DB, *admin.Commands) {
	c := config.Default()
	c.Persistence.ConnectionString, c.Persistence.AccountConnectionString = database, accounts
	db := must(repo.OpenRealm(t.Context(), c.Persistence, 1))(t)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	require.NoError(t, db.Pair(t.Context()))
	return db, admin.New(db, realm.NewForCommand(db, c), signon.New(db), nil)
}

// newSharingRealm is newRealm with the accounts in a database of their own.
func newSharingRealm(t *testing.T) *testRealm {
	t.Parallel()
	database, accounts := repotest.Migrated(t), repotest.Migrated(t)
	sibling(t, database, accounts)
	return startRealm(t, func(c *config.Config) {
		c.Persistence.ConnectionString, c.Persistence.AccountConnectionString = database, accounts
	})
}

func TestAnErasureInOneRealmReachesItsSiblings(t *testing.T) {
	r := newSharingRealm(t)
	r.live()
	shared := r.db.Accounts()
	require.Contains(t, marksIn(t, shared), "account.purchases")
	assert.Len(t, r.requireExported(marksIn(t, r.db), marksIn(t, shared)).Purchases, 2)

	_, elsewhere := sibling(t, repotest.Migrated(t), r.node.Config.Persistence.AccountConnectionString)
	assert.Empty(t, must(elsewhere.EraseAccount(r.ctx, thePerson))(t).Characters)
	assert.Empty(t, marksIn(t, shared))
	require.Eventually(t, func() bool { return r.number(`SELECT count(*) FROM realm.characters`) == 1 }, patience, glance)
	assert.Empty(t, marksIn(t, r.db))
	r.verify()
}

func TestErasingClearsTheStaleHalvesOfARealmThatWasCopiedToShareItsAccounts(t *testing.T) {
	r := newRealm(t)
	r.live()
	require.NoError(t, r.node.Stop())
	database := r.node.Config.Persistence.ConnectionString
	db, commands := sibling(t, database, copyOf(t, r))
	must(commands.EraseAccount(r.ctx, thePerson))(t)
	assert.Empty(t, marksIn(t, db))
	assert.Empty(t, marksIn(t, db.Accounts()))
}

func TestAnErasureIsAppliedAgainUntilItHasSettled(t *testing.T) {
	r := newRealm(t)
	bob := r.stranger("Bob")
	owner := r.number(`SELECT account_id FROM realm.characters WHERE id = ?`, bob)
	must(r.EraseAccount(r.ctx, &adminapi.AccountRequest{Account: fmt.Sprint("id:", owner)}))(t)
	first, second, third := r.create("First"), r.create("Second"), r.create("Third")
	require.NoError(t, r.node.Stop())
	sweep := privacy.In(r.db, realm.NewForCommand(r.db, r.node.Config)).Sweep()
	// As if the character's creation had seen the account, and committed after its erasure.
	survives := func(character int64, erase func()) bool {
		r.sql(`UPDATE realm.characters SET account_id = ? WHERE id = ?`, owner, character)
		erase()
		return r.number(`SELECT count(*) FROM realm.keys WHERE id = ?`, character) == 1
	}
	must(sweep(r.ctx, 10))(t)
	assert.False(t, survives(first, func() { must(sweep(r.ctx, 10))(t) }))

	r.sql(`UPDATE account.erasures SET at = at - interval '61 seconds'`)
	assert.False(t, survives(second, func() { must(sweep(r.ctx, 10))(t) }))
	assert.Zero(t, must(sweep(r.ctx, 10))(t))
	assert.False(t, survives(third, func() { must(r.EraseAccount(r.ctx, &adminapi.AccountRequest{Account: fmt.Sprint("id:", owner)}))(t) }))
}

// copyOf copies the realm's rows to a new database, as restoring its backup would.
func copyOf(t *testing.T, r *testRealm) string {
	database := repotest.Migrated(t)
	require.NoError(t, repotest.Open(t, database).Transact(r.ctx, func(tx repo.Tx) error {
		require.NoError(t, tx.Exec(`SET LOCAL session_replication_role = replica`).Error) // so that the tables may come in any order
		for _, table := range tablesOf(t, r.db) {
			var rows string
			require.NoError(t, r.db.Gorm(r.ctx).Raw(`SELECT coalesce(json_agg(t), '[]') FROM `+table+` AS t`).Scan(&rows).Error)
			require.NoError(t, tx.Exec(`DELETE FROM `+table).Error)
			require.NoError(t, tx.Exec(`INSERT INTO `+table+` OVERRIDING SYSTEM VALUE SELECT * FROM json_populate_recordset(NULL::`+table+`, ?)`, rows).Error)
		}
		return tx.Exec(`SELECT setval(format('%I.%I', schemaname, sequencename), 1000000) FROM pg_sequences`).Error
	}))
	return database
}
