package repo_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/internal/testkit/pgtest"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
)

func TestIDsNeverRepeatAcrossNodesAndBlockSizes(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	const each = 40
	sizes := []int{1000, 1, 2, 7}
	taken := make([]int64, len(sizes)*each)
	var takers errgroup.Group
	for node, size := range sizes {
		ids, err := repo.NewIDs(t.Context(), db, size)
		require.NoError(t, err)
		for i := range each {
			takers.Go(func() (err error) {
				taken[node*each+i], err = ids.Next(t.Context())
				return err
			})
		}
	}
	require.NoError(t, takers.Wait())
	slices.Sort(taken)
	require.EqualValues(t, api.FirstRealmID, taken[0])
	require.Len(t, slices.Compact(taken), len(sizes)*each)
}

func TestABlockOfNoIDsIsRefused(t *testing.T) {
	t.Parallel()
	db := repotest.New(t)
	for _, count := range []int64{0, -1000} {
		_, err := db.TakeIDs(t.Context(), count)
		require.ErrorContains(t, err, "at least 1")
	}
}

func TestIDsOutlastACrashAndNeverRepeatAfterIt(t *testing.T) {
	t.Parallel()
	server := pgtest.Private(t)
	require.NoError(t, repotest.Migrate(server.ConnectionString("postgres")))
	ids, err := repo.NewIDs(t.Context(), repotest.Open(t, server.ConnectionString("postgres")), 4)
	require.NoError(t, err)

	require.NoError(t, server.Crash())
	var last int64
	for range 4 {
		last, err = ids.Next(t.Context())
		require.NoError(t, err, "the block in memory needs no database")
	}
	_, err = ids.Next(t.Context())
	require.Equal(t, repo.Unavailable, repo.CodeOf(err))

	require.NoError(t, server.Restart(t.Context()))
	next, err := ids.Next(t.Context())
	require.NoError(t, err)
	require.Greater(t, next, last)
}

func TestNoIDsAreTakenOnceAnotherNodeHasFoundTheDatabaseRewound(t *testing.T) {
	t.Parallel()
	database := repotest.Migrated(t)
	finder, other := repotest.Open(t, database), repotest.Open(t, database)
	_, err := finder.TakeIDs(t.Context(), 1)
	require.NoError(t, err)
	require.ErrorIs(t, finder.MarkRewound(t.Context()), repo.ErrRewound)
	_, err = other.TakeIDs(t.Context(), 1)
	require.ErrorIs(t, err, repo.ErrRewound, "it need not wait for its probe")
}
