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
