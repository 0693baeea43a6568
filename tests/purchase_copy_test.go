package tests

import (
	"testing"

	"connectrpc.com/connect/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/internal/postgres/pgtest"
	"github.com/nexus/nexus/repo/repotest"
)

const superseded = "another copy of this realm takes its purchases"

func (s *shard) sellsNothing(t *testing.T, b buyer) {
	before := s.gold(b.account)
	_, err := s.Purchase(t.Context(), b.order(1))
	require.Equal(t, connect.CodeInternal, connect.CodeOf(err), "%v", err)
	s.node.await(superseded)
	assert.Equal(t, before, s.gold(b.account))
}

func TestOnlyTheCopyOfARealmThatWasRecoveredLastTakesItsPurchases(t *testing.T) {
	t.Parallel()
	accounts := pgtest.Empty(t)
	live := newShard(t, accounts)
	ada := live.newBuyer()
	staging := &shard{env: sharing(pgtest.Empty(t), accounts), key: live.key}
	staging.env.succeed(t, "restore", backUp(t, live.env))
	staging.open(t)
	staging.ok(staging.Purchase(t.Context(), ada.order(10)))
	live.sellsNothing(t, ada)
	assert.Empty(t, live.parcels(ada))

	live.node.kill()
	live.env.succeed(t, "recover")
	live.open(t)
	live.ok(live.Purchase(t.Context(), ada.order(20)))
	staging.sellsNothing(t, ada)
	assert.Len(t, staging.parcels(ada), 1)
}

func TestARealmMadeFromAnothersTemplateTakesNoPurchases(t *testing.T) {
	t.Parallel()
	accounts := pgtest.Empty(t)
	clone := func() *shard {
		database := repotest.Migrated(t)
		s := &shard{env: sharing(database, accounts), key: masterKey(t, database)}
		s.env.succeed(t, "migrate")
		s.open(t)
		return s
	}
	east := clone()
	ada := east.newBuyer()
	east.ok(east.Purchase(t.Context(), ada.order(10)))
	west := clone()
	west.sellsNothing(t, west.newBuyer())
	assert.EqualValues(t, 90, east.gold(ada.account))
}
