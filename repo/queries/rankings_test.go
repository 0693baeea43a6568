package queries_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo"
	"github.com/nexus/nexus/repo/queries"
	"github.com/nexus/nexus/repo/realm"
	"github.com/nexus/nexus/repo/recovery"
)

// An arena is a realm with no node, so that nothing is swept until a test says so.
type arena struct {
	queries.Service
	t     testing.TB
	db    *repo.DB
	store *realm.Store
	first int64 // of its characters
}

func newArena(t testing.TB, characters int) *arena {
	db := repotest.Open(t, repotest.WithBystanders(t))
	return &arena{queries.New(db), t, db, realm.NewForCommand(db, config.Config{}), repotest.FillCharacters(t, db, characters)}
}

func (a *arena) sql(statement string, args ...any) {
	a.t.Helper()
	require.NoError(a.t, a.db.Gorm(a.t.Context()).Exec(statement, args...).Error)
}

// fill gives the first n characters a score, which is SQL over n.
func (a *arena) fill(index string, n int, score string) {
	a.sql(`INSERT INTO realm.index_entries (key_id, name, text, score)
		SELECT CAST(? AS bigint) + n, ?, '', `+score+` FROM generate_series(0, CAST(? AS bigint)) AS n`, a.first, index, n-1)
}

func (a *arena) commit(payloads ...api.Payload) {
	a.t.Helper()
	var batch []realm.Work
	for _, payload := range payloads {
		work, refusal := a.store.Prepare(api.NewRequest(payload))
		require.Nil(a.t, refusal)
		batch = append(batch, work)
	}
	outcomes, err := a.store.Commit(a.t.Context(), batch)
	require.NoError(a.t, err)
	for _, outcome := range outcomes {
		require.Nil(a.t, outcome.Answer.Refusal)
	}
}

func putEntry(key int64, name string, entry *api.IndexEntry) api.Payload {
	move := &api.Move{Move: &api.Move_PutIndexEntry{PutIndexEntry: &api.PutIndexEntry{Key: key, Name: name, Entry: entry}}}
	return &api.TransferRequest{Operation: api.NewOperation().String(), Moves: []*api.Move{move}}
}

func (a *arena) fold() {
	a.t.Helper()
	for folded := 1; folded > 0; {
		var err error
		folded, err = a.store.FoldIndexChanges(a.t.Context(), 1000)
		require.NoError(a.t, err)
	}
}

func (a *arena) number(query string) int64 {
	n, err := repo.Scan[int64](a.t.Context(), a.db, query)
	require.NoError(a.t, err)
	return n
}

func (a *arena) faults() (checks []string) {
	faults, err := recovery.Verify(a.t.Context(), a.db)
	require.NoError(a.t, err)
	for _, fault := range faults {
		checks = append(checks, fault.Check)
	}
	return checks
}

// keysFrom returns the keys of a page, whose ranks must count up from one.
func (a *arena) keysFrom(rank int, page *api.IndexPage, err error) []int64 {
	a.t.Helper()
	require.NoError(a.t, err)
	keys := []int64{}
	for i, row := range page.Rows {
		require.EqualValues(a.t, rank+i, row.Rank)
		require.Equal(a.t, row.Key, row.Summary.GetKey())
		keys = append(keys, row.Key)
	}
	return keys
}

type scored struct{ key, score int64 }

// requireRanking compares every kind of answer with a sorted list. The entries are in order of arrival.
func (a *arena) requireRanking(entries []scored, random *rand.Rand) {
	ctx := a.t.Context()
	for ascending, sign := range map[bool]int{true: 1, false: -1} {
		var want, listed []int64
		for _, entry := range slices.SortedStableFunc(slices.Values(entries), func(a, b scored) int { return sign * cmp.Compare(a.score, b.score) }) {
			want = append(want, entry.key)
		}
		for after := []byte{}; after != nil; {
			page, err := a.ListRanking(ctx, &api.ListRankingRequest{Index: "arena", Ascending: ascending, After: after, Limit: 700})
			listed = append(listed, a.keysFrom(len(listed)+1, page, err)...)
			after = page.Next
		}
		require.Equal(a.t, want, listed)
		for _, i := range []int{0, len(want) - 1, random.IntN(len(want)), random.IntN(len(want)), random.IntN(len(want))} {
			page, err := a.GetRank(ctx, &api.GetRankRequest{Index: "arena", Ascending: ascending, Key: want[i], Neighbours: 3})
			from := max(i-3, 0)
			require.Equal(a.t, want[from:min(i+4, len(want))], a.keysFrom(from+1, page, err))
			require.EqualValues(a.t, len(want), page.Total)
		}
		page, err := a.RankAmong(ctx, &api.RankAmongRequest{Index: "arena", Ascending: ascending, Keys: []int64{want[90], want[4], 1, want[5], want[4]}})
		require.Equal(a.t, []int64{want[4], want[5], want[90]}, a.keysFrom(1, page, err))
	}
}

func TestRanksAreExactWhileRangesSplitAndJoin(t *testing.T) {
	t.Parallel()
	const players = 2100
	a, random := newArena(t, players), rand.New(rand.NewPCG(1, 2))
	a.fill("other", 50, `n`)
	a.fill("arena", players, `0`)
	var entries []scored
	for n := range int64(players) {
		entries = append(entries, scored{a.first + n, 0})
	}
	for _, scores := range [][]int64{{0, 1, -1, math.MinInt64, math.MaxInt64}, {7}} {
		a.fold()
		var changes []api.Payload
		for _, n := range random.Perm(players)[:players*19/20] {
			key, score := a.first+int64(n), scores[random.IntN(len(scores))]
			i := slices.IndexFunc(entries, func(e scored) bool { return e.key == key })
			entry := &api.IndexEntry{Text: fmt.Sprint(random.Int()), Score: &score}
			if n%50 == 0 {
				entry = nil
			}
			if i >= 0 && (entry == nil || entries[i].score != score) {
				entries, i = slices.Delete(entries, i, i+1), -1
			}
			if i < 0 && entry != nil {
				entries = append(entries, scored{key, score})
			}
			changes = append(changes, putEntry(key, "arena", entry))
		}
		a.commit(changes...)
		a.requireRanking(entries, random)
	}
	_, err := a.store.FoldIndexChanges(t.Context(), 1)
	require.NoError(t, err)
	require.Empty(t, a.faults(), "while small ranges are being joined")
	a.fold()
	a.requireRanking(entries, random)
	require.Less(t, a.number(`SELECT max(size) FROM realm.index_ranges`), int64(1024))
	require.Zero(t, a.number(`SELECT count(*) FROM realm.index_ranges WHERE size < 64 AND arrival > 0`))
	require.Empty(t, a.faults())

	a.sql(`UPDATE realm.index_ranges SET size = size + 1 WHERE name = 'other'`)
	a.sql(`UPDATE realm.index_entries SET hidden = true WHERE key_id = ?`, a.first+1)
	require.Equal(t, []string{"wrong count in a ranking", "index entry wrongly shown or hidden"}, a.faults())
}

func TestAKeyIsFoundOnceByTheTextOfAnyOfItsEntriesInAnIndex(t *testing.T) {
	t.Parallel()
	a, bob := newArena(t, 5), &api.IndexEntry{Text: "bob"}
	a.commit(putEntry(a.first+2, "friends", bob), putEntry(a.first, "friends#1", bob), putEntry(a.first, "friends#2", bob), putEntry(a.first+1, "friends#1", bob),
		putEntry(a.first+3, "friendship", bob), putEntry(a.first+4, "friends#1", &api.IndexEntry{Text: "bobby"}))
	var pages [][]int64
	for after := []byte{}; after != nil; {
		page, err := a.FindKeys(t.Context(), &api.FindKeysRequest{Index: "friends", Text: "bob", After: after, Limit: 2})
		require.NoError(t, err)
		var keys []int64
		for _, row := range page.Rows {
			keys = append(keys, row.Summary.Key-a.first)
		}
		pages, after = append(pages, keys), page.Next
	}
	require.Equal(t, [][]int64{{0, 1}, {2}}, pages)
}

func TestADroppedIndexIsEmptiedInStepsAndOthersStay(t *testing.T) {
	t.Parallel()
	a := newArena(t, 30)
	a.fill("arena", 30, `n`)
	a.fill("arena2", 3, `n`)
	a.commit(putEntry(a.first, "arena#a", &api.IndexEntry{Text: "a"}), putEntry(a.first, "arena#b", &api.IndexEntry{}))
	a.fold()
	a.commit(&api.DropIndexRequest{Index: "arena"}, &api.DropIndexRequest{Index: "arena"})
	a.commit(putEntry(a.first, "arena#c", &api.IndexEntry{Text: "late"}))
	_, err := a.ListRanking(t.Context(), &api.ListRankingRequest{Index: "arena"})
	require.Equal(t, api.Code_INDEX_DROPPED, api.RefusalOf(err).GetCode())

	a.sql(`UPDATE realm.dropped_indexes SET dropped_at = now() - interval '2 minutes'`)
	for _, want := range []int{20, 12, 0} {
		require.EqualValues(t, 1, a.number(`SELECT count(*) FROM realm.dropped_indexes WHERE NOT emptied`))
		deleted, err := a.store.EmptyDroppedIndexes(t.Context(), 20)
		require.NoError(t, err)
		require.Equal(t, want, deleted)
	}
	a.fold()
	require.Zero(t, a.number(`SELECT count(*) FROM realm.dropped_indexes WHERE NOT emptied`))
	require.EqualValues(t, 3, a.number(`SELECT count(*) FROM realm.index_entries WHERE NOT bystander(key_id)`))
	require.EqualValues(t, 1, a.number(`SELECT count(*) FROM realm.index_ranges`))
	require.Empty(t, a.faults())
}

func TestABadQueryOfAnIndexIsRefusedByItsField(t *testing.T) {
	s, ctx := queries.New(nil), t.Context()
	field := func(_ *api.IndexPage, err error) string { return api.RefusalOf(err).GetField() }
	require.Equal(t, []string{"index", "text", "after", "index", "limit", "after", "key", "neighbours", "neighbours", "keys[1]"}, []string{
		field(s.FindKeys(ctx, &api.FindKeysRequest{Index: "friends#1", Text: "a"})),
		field(s.FindKeys(ctx, &api.FindKeysRequest{Index: "a"})),
		field(s.FindKeys(ctx, &api.FindKeysRequest{Index: "a", Text: "a", After: make([]byte, 16)})),
		field(s.ListRanking(ctx, &api.ListRankingRequest{Index: "a\x00"})),
		field(s.ListRanking(ctx, &api.ListRankingRequest{Index: "a", Limit: api.MaxPageSize + 1})),
		field(s.ListRanking(ctx, &api.ListRankingRequest{Index: "a", After: []byte{1}})),
		field(s.GetRank(ctx, &api.GetRankRequest{Index: "a"})),
		field(s.GetRank(ctx, &api.GetRankRequest{Index: "a", Key: 1, Neighbours: -1})),
		field(s.GetRank(ctx, &api.GetRankRequest{Index: "a", Key: 1, Neighbours: api.MaxNeighbours + 1})),
		field(s.RankAmong(ctx, &api.RankAmongRequest{Index: "a", Keys: []int64{1, 0}})),
	})
}
