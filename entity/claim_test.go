package entity_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/entity"
	"github.com/nexus/nexus/internal/testkit/pgtest"
)

func TestAWorldHasOneOwnerUntilThatOneCloses(t *testing.T) {
	t.Parallel()
	c := configFor(newDatabase(t))
	first, second := claimVault(t, open(t, c), entity.WorldOptions{}), open(t, c)
	impatient, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, err := second.ClaimWorld(impatient, "vault", entity.WorldOptions{})
	require.ErrorIs(t, err, context.DeadlineExceeded)

	first.add(&Chest{ID: 1})
	require.NoError(t, first.Close(t.Context()))
	assert.Len(t, claimVault(t, second, entity.WorldOptions{}).live, 1)
	_, err = second.ClaimWorld(t.Context(), "", entity.WorldOptions{})
	requireRefused(t, err, api.Code_INVALID, "name")
}

func TestALapsedOwnersSnapshotIsRefusedOnceAnotherHasTheWorld(t *testing.T) {
	t.Parallel()
	database := newDatabase(t)
	slow, quick := configFor(database), configFor(database)
	slow.Hosts.Lease, quick.Hosts.Lease = time.Hour, 200*time.Millisecond
	old := claimVault(t, open(t, slow), entity.WorldOptions{})
	exec(t, database, `UPDATE realm.hosts SET lapses_at = now()`)

	heir := claimVault(t, open(t, quick), entity.WorldOptions{})
	heir.add(&Chest{ID: 1, Label: "heir"})
	heir.written()
	old.add(&Chest{ID: 1, Label: "ghost"})
	requireRefused(t, save(t, old.World).Err, api.Code_CLAIM_LOST, "has ended")
	requireRefused(t, old.Poll(), api.Code_CLAIM_LOST, "has ended")
	assert.Equal(t, "heir", all(t, heir.chests)[0].Label)
}

func TestAWorldHearsFromItsPulseThatItsHostHasEnded(t *testing.T) {
	t.Parallel()
	c := configFor(newDatabase(t))
	c.Hosts.Lease = 200 * time.Millisecond
	v := claimVault(t, open(t, c), entity.WorldOptions{})
	exec(t, c.Persistence.ConnectionString, `UPDATE realm.hosts SET ended = true`)
	pollUntil(t, v.World, func() bool { return v.Poll() != nil })
	requireRefused(t, v.Save(nil), api.Code_HOST_ENDED, "host")
}

func TestASnapshotWaitsOutACrashAndNoReservedIDRepeats(t *testing.T) {
	t.Parallel()
	server := pgtest.Private(t)
	database := server.ConnectionString("postgres")
	require.NoError(t, migrate(database, game, social))
	v := claimVault(t, open(t, configFor(database)), entity.WorldOptions{})
	before, err := v.chests.ReserveIDs(t.Context(), 1)
	require.NoError(t, err)

	require.NoError(t, server.Crash())
	v.add(&Chest{ID: 1000})
	require.NoError(t, v.Save(nil))
	require.NoError(t, server.Restart(t.Context()))
	assert.Equal(t, 0, v.written(), "the first snapshot has written it")
	assert.Len(t, all(t, v.chests), 1)
	after, err := v.chests.ReserveIDs(t.Context(), 1)
	require.NoError(t, err)
	assert.Greater(t, after[0], before[0])
}
