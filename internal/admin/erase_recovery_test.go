package admin_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/internal/testkit/servertest"
	"github.com/nexus/nexus/models/account"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/privacy"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/repo/recovery"
)

// requireErasedOnceServed starts a node on a realm that still has the person's characters, and waits for them to go.
func (r *testRealm) requireErasedOnceServed(database string) {
	r.db = repotest.Open(r.t, database)
	require.Contains(r.t, marksIn(r.t, r.db), "realm.characters")
	servertest.Start(r.t, servertest.Like(r.node), func(c *config.Config) { c.Persistence.ConnectionString = database })
	require.Eventually(r.t, func() bool { return r.number(`SELECT count(*) FROM realm.characters`) == 1 }, patience, glance)
	assert.Empty(r.t, marksIn(r.t, r.db))
}

func TestAnErasureThatACrashCutShortIsFinishedByTheNextNode(t *testing.T) {
	r := newRealm(t, servertest.Alone(t))
	l := r.live()
	require.NoError(t, r.node.Stop())
	held := account.Account{ID: l.account, Username: "zqlogin", Email: "zqmail@example.com"}
	people := privacy.In(r.db, realm.NewForCommand(r.db, r.node.Config))
	require.NoError(t, r.db.Transact(r.ctx, func(tx repo.Tx) error {
		_, err := people.EraseAccount(tx, held)
		return err
	}))
	r.sql(`UPDATE account.erasures SET at = at - interval '1 hour'`) // the node stayed down for long
	r.sql(`UPDATE ops.audit SET at = at - interval '1 hour'`)
	r.requireErasedOnceServed(r.node.Config.Persistence.ConnectionString)
	r.verify()
}

func TestARealmRestoredFromBeforeAnErasureRepeatsIt(t *testing.T) {
	r := newSharingRealm(t)
	r.live()
	require.NoError(t, r.node.Stop())
	backup := copyOf(t, r)
	must(r.EraseAccount(r.ctx, thePerson))(t)
	restored := repotest.Open(t, backup)
	must(recovery.Run(r.ctx, restored))(t)
	copied, _ := sibling(t, backup, r.node.Config.Persistence.AccountConnectionString)
	require.NoError(t, copied.TakeOver(r.ctx))
	// About one node in fifty draws an id like this, which is no mark.
	require.NoError(t, restored.Gorm(r.ctx).Exec(`INSERT INTO ops.nodes VALUES ('A2BCDEFGZQHIJKLMNOP7RSTUVW', '', now())`).Error)
	r.requireErasedOnceServed(backup)
}

func TestAnErasureIsNotMissedAfterOneThatWasDatedInTheFuture(t *testing.T) {
	r := newRealm(t)
	require.NoError(t, r.node.Stop())
	sweep := privacy.In(r.db, realm.NewForCommand(r.db, r.node.Config)).Sweep()
	r.sql(`INSERT INTO account.erasures VALUES (999, now() + '1 year')`)
	assert.Equal(t, []int{1, 0}, []int{must(sweep(r.ctx, 10))(t), must(sweep(r.ctx, 10))(t)}, "it is applied once")

	r.sql(`INSERT INTO account.erasures VALUES (?, now() - interval '1 year')`, r.alice)
	must(sweep(r.ctx, 10))(t)
	assert.Zero(t, r.number(`SELECT count(*) FROM realm.characters WHERE account_id = ?`, r.alice))
}

func TestAnErasureIsNotMissedAfterARestoreHasNumberedThemAnew(t *testing.T) {
	r := newSharingRealm(t)
	require.NoError(t, r.node.Stop())
	db, _ := sibling(t, r.node.Config.Persistence.ConnectionString, r.node.Config.Persistence.AccountConnectionString)
	sweep, accounts := privacy.In(db, realm.NewForCommand(db, r.node.Config)).Sweep(), db.Accounts().Gorm(r.ctx)
	require.NoError(t, accounts.Exec(`INSERT INTO account.erasures VALUES (999, now() - interval '1 year')`).Error)
	require.Equal(t, []int{1, 0}, []int{must(sweep(r.ctx, 10))(t), must(sweep(r.ctx, 10))(t)})

	must(recovery.Run(r.ctx, db.Accounts()))(t)
	require.NoError(t, accounts.Exec(`TRUNCATE account.erasures RESTART IDENTITY`).Error) // a backup of v0.1.0 has no numbers
	require.NoError(t, accounts.Exec(`INSERT INTO account.erasures VALUES (?, now() - interval '1 year')`, r.alice).Error)
	assert.Equal(t, []int{1, 0}, []int{must(sweep(r.ctx, 10))(t), must(sweep(r.ctx, 10))(t)})
	assert.Zero(t, r.number(`SELECT count(*) FROM realm.characters WHERE account_id = ?`, r.alice))
}
