package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
)

const onlyACopy = "this is a copy of a realm"

func TestAStagingCopyCannotUseTheLiveAccountsDatabase(t *testing.T) {
	t.Parallel()
	accounts := pgtest.Empty(t)
	live := newShard(t, accounts)
	ada := live.newBuyer()
	copied := &shard{env: sharing(pgtest.Empty(t), accounts), key: live.key}
	copied.env.succeed(t, "restore", backUp(t, live.env))
	for _, command := range [][]string{{"serve"}, {"migrate"}, {"account", "list"}} {
		copied.env.fail(t, onlyACopy, command...)
	}
	copied.env.fail(t, "still serving the original", "take-over")
	live.ok(live.Purchase(t.Context(), ada.order(10)))

	live.node.kill()
	copied.env.succeed(t, "take-over")
	copied.open(t)
	require.Eventually(t, func() bool { return len(copied.parcels(ada)) == 1 }, patience, pollEvery, "what the original delivered")
	assert.EqualValues(t, 90, copied.gold(ada.account))
	live.env.fail(t, onlyACopy, "serve")
}

func TestACopyOfARealmsDiskCannotUseTheLiveAccountsDatabase(t *testing.T) {
	t.Parallel()
	accounts := pgtest.Empty(t)
	live, shared := newShard(t, accounts), repotest.Open(t, accounts)
	require.Eventually(t, func() bool { return count(t, shared, `account.lineages WHERE heartbeat > 1`) == 1 }, patience, pollEvery)
	live.node.kill()
	// An earlier copy of the disk differs in nothing else.
	require.NoError(t, live.db.Gorm(t.Context()).Exec(`UPDATE realm.counters SET value = 1 WHERE name = 'heartbeat'`).Error)
	live.env.fail(t, onlyACopy, "serve")
}

func TestARealmMadeFromAnothersTemplateIsRefused(t *testing.T) {
	t.Parallel()
	accounts := pgtest.Empty(t)
	east, west := sharing(repotest.Migrated(t), accounts), sharing(repotest.Migrated(t), accounts)
	east.succeed(t, "migrate")
	east.succeed(t, "status")
	west.fail(t, onlyACopy, "migrate")
}

func TestAnAccountsDatabaseIsNotServedAsARealm(t *testing.T) {
	t.Parallel()
	const refusal = "names a shared accounts database"
	first, empty, restored := pgtest.Empty(t), pgtest.Empty(t), pgtest.Empty(t)
	sharing(pgtest.Empty(t), empty).succeed(t, "migrate")
	onDatabase(empty).fail(t, refusal, "serve")
	sharing(empty, empty).fail(t, refusal, "migrate")

	onDatabase(first).succeed(t, "migrate")
	sharing(pgtest.Empty(t), first).succeed(t, "migrate")
	onDatabase(first).succeed(t, "status") // a realm that has a sibling is still a realm

	sharing(first, restored).succeed(t, "restore", backUp(t, onDatabase(first)), "--accounts")
	sharing(first, restored).succeed(t, "migrate")
	onDatabase(restored).fail(t, refusal, "serve")
}

func TestAStagingCopyCannotUseTheLiveRealmAsItsAccountsDatabase(t *testing.T) {
	t.Parallel()
	original := repotest.Migrated(t)
	live, copied := onDatabase(original), sharing(pgtest.Empty(t), original)
	copied.succeed(t, "restore", backUp(t, live))
	copied.fail(t, onlyACopy, "migrate")
	copied.fail(t, onlyACopy, "account", "list")

	live.succeed(t, "recover") // now only its node tells it from a restored backup
	node := repotest.Open(t, original+"&application_name=nexus")
	require.NoError(t, node.Gorm(t.Context()).Exec(`INSERT INTO ops.nodes VALUES ('live', '', now() + '1 s')`).Error)
	copied.fail(t, onlyACopy, "migrate")
	copied.fail(t, "a node is connected", "take-over")
	live.succeed(t, "account", "list")
}

func TestACopyThatTakesOverFromARealmLeavesItOnlyTheAccounts(t *testing.T) {
	t.Parallel()
	original := pgtest.Empty(t)
	live, copied := onDatabase(original), sharing(pgtest.Empty(t), original)
	live.succeed(t, "migrate")
	copied.succeed(t, "restore", backUp(t, live))
	copied.succeed(t, "take-over")
	copied.succeed(t, "account", "list")
	live.fail(t, "names a shared accounts database", "migrate")
}

func TestAnAccountsDatabaseOfTheFirstReleaseIsNeitherARealmNorTakenFromItsNodes(t *testing.T) {
	t.Parallel()
	accounts := pgtest.Empty(t)
	live := sharing(pgtest.Empty(t), accounts)
	live.succeed(t, "migrate")
	live.succeed(t, "account", "list")
	node := repotest.Open(t, accounts+"&application_name=nexus")
	require.NoError(t, node.Gorm(t.Context()).Exec(`DELETE FROM realm.counters WHERE name = 'holds_realm'`).Error)
	onDatabase(accounts).fail(t, "names a shared accounts database", "migrate")

	live.succeed(t, "recover") // which makes it another copy
	require.NoError(t, node.Gorm(t.Context()).Exec(`ALTER TABLE account.lineages DROP heartbeat`).Error)
	live.fail(t, "a node is connected", "take-over")
}
