package queries_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nexus/nexus/api"
	"github.com/nexus/nexus/config"
	"github.com/nexus/nexus/internal/testkit/repotest"
	"github.com/nexus/nexus/repo/queries"
	"github.com/nexus/nexus/repo/realm"
)

// BenchmarkRanking reads one index with scattered or tied scores, on tables without statistics. 2,000 changes wait to be folded.
func BenchmarkRanking(b *testing.B) {
	for _, n := range []int{10_000, 1_000_000} {
		for _, scores := range []struct{ name, sql string }{{"scattered", `n * 7919 % 100003`}, {"tied", `0`}} {
			b.Run(fmt.Sprintf("entries=%d/%s", n, scores.name), func(b *testing.B) {
				db := repotest.New(b)
				a := &arena{queries.New(db), b, db, realm.NewForCommand(db, config.Config{}), repotest.FillCharacters(b, db, n)}
				a.fill("arena", n, scores.sql)
				a.fold()
				a.sql(`UPDATE realm.index_entries SET arrival = DEFAULT WHERE key_id < ?`, a.first+1000)
				worst, err := a.ListRanking(b.Context(), &api.ListRankingRequest{Index: "arena", Ascending: true, Limit: 1})
				require.NoError(b, err)
				last := map[string]int64{"scattered": worst.Rows[0].Key, "tied": a.first + 999}[scores.name]
				timed := func(name string, call func(i int) (*api.IndexPage, error)) {
					b.Run(name, func(b *testing.B) {
						for i := 0; b.Loop(); i++ {
							page, err := call(i)
							require.NoError(b, err)
							require.NotEmpty(b, page.Rows)
						}
					})
				}
				timed("top_page", func(int) (*api.IndexPage, error) {
					return a.ListRanking(b.Context(), &api.ListRankingRequest{Index: "arena"})
				})
				timed("rank", func(i int) (*api.IndexPage, error) {
					return a.GetRank(b.Context(), &api.GetRankRequest{Index: "arena", Key: a.first + int64(i*104729%n), Neighbours: 5})
				})
				timed("last_rank", func(int) (*api.IndexPage, error) {
					return a.GetRank(b.Context(), &api.GetRankRequest{Index: "arena", Key: last, Neighbours: 5})
				})
			})
		}
	}
}
